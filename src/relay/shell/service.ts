import { randomBytes } from 'node:crypto';
import type { Endpoint } from '../../common';
import { Alarm } from '../../host/alarm';
import { Udp } from '../../host/udp';
import { DelayLine } from '../../common/delay-line';
import { Relay, type RelayTotals } from '../relay';
import { type ServerObserver, ServerWatch } from './server-watch';

/** In a duel the traffic tells whether the two see each other. */
const TOTALS_LATE_MS = 30_000;
const SAMPLE_MS = 1000;
/** A second of a full server's datagrams, for a moment in which we get no processor. The system may grant less. */
const RECEIVE_BUFFER_BYTES = 4 * 2 ** 20;

export interface RelayOptions {
  readonly server: Endpoint;
  readonly listen: Endpoint;
  readonly rconPassword: string | undefined;
}

export interface RelayStatus {
  /** Why the relay cannot do its job. */
  readonly trouble: string | null;
  readonly slots: number;
  readonly sidecars: number;
  readonly pairs: number;
  /** As they were 30 s ago. */
  readonly totals: RelayTotals | null;
}

/** A relay on a real socket and a real timer, beside a real server. */
export class RelayService {
  private readonly relay = new Relay(randomBytes);
  private readonly alarm = new Alarm(() => {
    this.relay.tick(performance.now());
    this.send();
  });
  private readonly watch: ServerWatch;
  private readonly lateTotals = new DelayLine<RelayTotals>(TOTALS_LATE_MS);
  private totals: RelayTotals | null = null;
  private readonly sampler = setInterval(() => {
    this.totals = this.lateTotals.pass(structuredClone(this.relay.totals), performance.now())?.value ?? null;
  }, SAMPLE_MS);

  private constructor(
    private readonly socket: Udp,
    { server, rconPassword }: RelayOptions,
    log: ServerObserver['log'],
  ) {
    const { relay } = this;
    socket.onDatagram = (datagram, from) => {
      relay.receive(datagram, from, performance.now());
      this.send();
    };
    this.watch = new ServerWatch(server, socket.port, rconPassword, {
      admission: (admission) => {
        relay.setAdmission(admission, performance.now());
        this.send();
      },
      demand: () => (relay.wantsPlayers ? 'urgent' : relay.census.sidecars > 0 ? 'usual' : 'none'),
      log,
    });
  }

  /** Rejects with the cause, and then leaves nothing open. A server that is not up yet is no such cause. */
  static async open(options: RelayOptions, log: ServerObserver['log']): Promise<RelayService> {
    const socket = await new Udp(options.listen, { receiveBufferBytes: RECEIVE_BUFFER_BYTES }).bind('for the relay');
    const service = new RelayService(socket, options, log);
    await service.watch.start().catch((error: Error) => {
      service.close();
      throw error;
    });
    return service;
  }

  get address(): Endpoint {
    return this.socket.bound;
  }

  get status(): RelayStatus {
    return { trouble: this.watch.trouble ?? null, ...this.relay.census, totals: this.totals };
  }

  close(): void {
    this.watch.close();
    clearInterval(this.sampler);
    this.alarm.set(undefined);
    this.socket.close();
  }

  private send(): void {
    for (const { datagram, to } of this.relay.poll()) this.socket.send(datagram, to);
    this.alarm.set(this.relay.deadline);
  }
}
