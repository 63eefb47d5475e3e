import { type Endpoint, formatEndpoint } from '../common';
import type { Counters, Sidecar } from '../sidecar';
import type { Host } from '../host';
import { SAMPLE_MS, StatusModel } from './model';
import type { Status } from './types';

/** Where statuses come from. A listener is called at once, and then every second. */
export interface StatusSource {
  watch(listener: (status: Status) => void): void;
}

/** Samples a host by a timer of its own, so that nobody who asks can choose the moment. */
export class Monitor implements StatusSource {
  private status: Status;
  private readonly listeners: ((status: Status) => void)[] = [];

  constructor(host: Host, server: Endpoint) {
    const model = new StatusModel(formatEndpoint(server));
    const sample = (): Status => model.sample(sidecarInUse(host), countersOf(host), performance.now());
    this.status = sample();
    setInterval(() => {
      this.status = sample();
      for (const listener of this.listeners) listener(this.status);
    }, SAMPLE_MS).unref();
  }

  watch(listener: (status: Status) => void): void {
    this.listeners.push(listener);
    listener(this.status);
  }
}

const countersOf = ({ counters, drivers }: Host): Counters[] => [
  counters,
  ...drivers.map(({ sidecar }) => sidecar.counters),
];

/** A game that has crashed is still connected, so this takes the one that spoke last. */
function sidecarInUse({ drivers }: Host): Sidecar | undefined {
  const connected = drivers.filter(({ sidecar }) => sidecar.connected);
  return connected.sort((a, b) => b.lastHeard - a.lastHeard).at(0)?.sidecar;
}
