import { formatEndpoint } from '../common';
import type { Counters } from '../sidecar';
import type { Host } from '../host';
import { type Prompts, SAMPLE_MS, StatusModel } from './model';
import type { Status } from './types';

/** Where statuses come from. A listener is called at once, and then every second. */
export interface StatusSource {
  watch(listener: (status: Status) => void): void;
}

/** Samples a host by a timer of its own, so that nobody who asks can choose the moment. */
export class Monitor implements StatusSource {
  private status: Status;
  private readonly listeners: ((status: Status) => void)[] = [];

  constructor(host: Host, prompts: Prompts) {
    const model = new StatusModel(prompts);
    const sample = (): Status => {
      const { server, report } = host.inUse ?? {};
      return model.sample(server ? formatEndpoint(server) : '', report, countersOf(host), performance.now());
    };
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
