import { randomBytes } from 'node:crypto';
import { type Endpoint, formatEndpoint } from '../common';
import { scopeOf, StunClient, type StunFailure } from '../mesh';
import { type HostAndPort, resolve } from './address';
import { Alarm } from './alarm';
import { addressTowards, anyLocal, Udp } from './udp';

export const STUN_PORT = 3478;
export const DEFAULT_STUN: HostAndPort = { host: 'stun.cloudflare.com', port: STUN_PORT };

const FAILURES: Record<StunFailure, string> = { silent: 'does not answer', nonsense: 'answers nonsense' };

async function explain(server: Endpoint, failure: StunFailure): Promise<string> {
  const what = (await addressTowards(server)) ? FAILURES[failure] : 'cannot be reached, as there is no route to it';
  return `The STUN server ${formatEndpoint(server)} ${what}.`;
}

/** The STUN server to ask, if any. `setting` is the player's choice, and `false` for none. */
export function stunServerFor(setting: HostAndPort | false | undefined, gameServer: Endpoint): HostAndPort | undefined {
  if (setting !== undefined) return setting || undefined;
  return scopeOf(gameServer.address) === 'public' ? DEFAULT_STUN : undefined;
}

export interface StunObserver {
  mapped(address: Endpoint): void;
  /** `cause` is a sentence. */
  failed(cause: string): void;
  /** The router has changed our address. Resolves when we send from the port that is to be shown next. */
  portSpoilt?(address: Endpoint): Promise<void>;
}

/** A STUN client on a timer, for a socket that others may share. */
export class StunWatch {
  private client: StunClient | undefined;
  private readonly alarm = new Alarm(() => this.act((client, now) => client.tick(now)));
  private closed = false;

  constructor(
    server: HostAndPort,
    private readonly socket: Pick<Udp, 'send'>,
    private readonly observer: StunObserver,
  ) {
    const start = (at: Endpoint): void => {
      this.client = new StunClient(at, randomBytes, performance.now(), observer.portSpoilt !== undefined);
      this.act((client, now) => client.tick(now));
    };
    resolve(server).then(start, (error: Error) => observer.failed(`No STUN server. ${error.message}`));
  }

  /** False if the datagram is not from the STUN server. */
  receive(datagram: Buffer, from: Endpoint): boolean {
    return this.act((client, now) => client.receive(datagram, from, now)) ?? false;
  }

  recheck(): void {
    this.act((client, now) => client.recheck(now));
  }

  close(): void {
    this.closed = true;
    this.alarm.set(undefined);
  }

  private act<T>(call: (client: StunClient, now: number) => T): T | undefined {
    const { client, socket, observer } = this;
    if (!client || this.closed) return undefined;
    const result = call(client, performance.now());
    for (let output = client.poll(); output; output = client.poll()) {
      if (output.kind === 'request') socket.send(output.datagram, output.to);
      else if (output.kind === 'mapped') observer.mapped(output.address);
      else if (output.kind === 'port-spoilt')
        void observer.portSpoilt?.(output.address).then(() => this.act((client, now) => client.askAgain(now)));
      else void explain(client.server, output.failure).then((cause) => observer.failed(cause));
    }
    this.alarm.set(client.deadline);
    return result;
  }
}

/** Asks once, from a socket of its own, how the world sees us. Rejects with the cause within 4 s of the look-up. */
export async function checkStun(server: HostAndPort): Promise<{ mapped: Endpoint; localPort: number }> {
  const at = await resolve(server);
  const socket = await new Udp(anyLocal(at)).bind('for STUN');
  let watch: StunWatch | undefined;
  try {
    const mapped = await new Promise<Endpoint>((mapped, reject) => {
      const failed = (cause: string): void => reject(new Error(cause));
      watch = new StunWatch({ host: at.address, port: at.port }, socket, { mapped, failed });
      socket.onDatagram = (datagram, from) => watch?.receive(datagram, from);
    });
    return { mapped, localPort: socket.port };
  } finally {
    watch?.close();
    socket.close();
  }
}
