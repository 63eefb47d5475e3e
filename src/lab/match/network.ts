import { createSocket, type Socket } from 'node:dgram';
import { type Endpoint, Random } from '../../common';
import { type PlayerOptions, type PlayerOutput, ScriptedPlayer } from '../../player';
import { type Conditions, EventLoop, Path, Timer } from '../../virtual';
import type { Lab } from '../engines';

/** One way. */
export const DELAY_MS = { server: 25, peer: 3, game: 0.1 };

/** A frame and a half. */
const LATE_MS = 12;
const HOSTS_PER_SUBNET = 250;

type Receiver = (datagram: Buffer, from: Endpoint) => void;

export interface LiveSocket extends Endpoint {
  readonly send: (datagram: Buffer, to: Endpoint) => void;
  /** Both ways. */
  change(conditions: Conditions): void;
}

/** Where one of the lab's programs listens. */
export const local = ({ port }: { readonly port: number }): Endpoint => ({ address: '127.0.0.1', port });

const slowness = ({ conditions: { cut, delayMs = 0 } }: Path): number => (cut ? Infinity : delayMs);

/**
 * The time and the real sockets of all scripted players. Their event loop follows `performance.now()`, and each event sees
 * the time for which it was set. So many players can share a process without making one another's frames uneven.
 */
export class LiveNetwork {
  readonly loop = new EventLoop();
  private readonly byPort = new Map<number, { socket: Socket; inbound: Path; receive: Receiver }>();
  private readonly pump = setInterval(() => this.catchUp(), 1);
  private readonly startedAt = performance.now();
  private lateMs = 0;

  constructor(private readonly lab: Lab) {
    this.loop.runUntil(performance.now());
  }

  /** The share of the time in which the players' packets left late, because this process got too little of a core. */
  get lateShare(): number {
    return this.lateMs / (performance.now() - this.startedAt);
  }

  /**
   * A socket with these conditions each way. Datagrams to another of ours stay in memory, and meet the worse of the two.
   * Each has a loopback address of its own, since the server lets in only one player a second from any one address.
   */
  open(conditions: Conditions, receive: Receiver): LiveSocket {
    const { loop, byPort } = this;
    const n = byPort.size;
    const address = `127.0.${1 + Math.floor(n / HOSTS_PER_SUBNET)}.${1 + (n % HOSTS_PER_SUBNET)}`;
    const at = { address, port: this.lab.freePort() };
    const [inbound, outbound] = ['in', 'out'].map((way) => new Path(conditions, new Random(`${way} ${n}`)));
    const carry = (path: Path, now: number, deliver: () => void): void => {
      const arrival = path.arrival(now);
      if (arrival !== undefined) loop.at(arrival, deliver);
    };
    // Node's own look-up would put off each send until the next turn.
    const socket = createSocket({ type: 'udp4', lookup: (host, _, found) => found(null, host, 4) });
    socket.on('message', (datagram, from) => carry(inbound, performance.now(), () => receive(datagram, from)));
    socket.bind(at.port, at.address);
    byPort.set(at.port, { socket, inbound, receive });
    return {
      ...at,
      send: (datagram, to) => {
        const far = byPort.get(to.port);
        const path = far && slowness(far.inbound) > slowness(outbound) ? far.inbound : outbound;
        carry(path, loop.now, () => (far ? far.receive(datagram, at) : socket.send(datagram, to.port, to.address)));
      },
      change: (changed) => (inbound.conditions = outbound.conditions = { ...inbound.conditions, ...changed }),
    };
  }

  /** A game whose frames run from now on. */
  play(options: PlayerOptions, out: PlayerOutput): ScriptedPlayer {
    const game = new ScriptedPlayer(options, out, this.loop.now);
    const frames = new Timer(this.loop, () => {
      game.tick(this.loop.now);
      frames.set(game.deadline);
    });
    frames.set(game.deadline);
    return game;
  }

  close(): void {
    clearInterval(this.pump);
    for (const { socket } of this.byPort.values()) socket.close();
    this.byPort.clear();
  }

  private catchUp(): void {
    const now = performance.now();
    this.lateMs += Math.max(0, now - this.loop.now - LATE_MS);
    this.loop.runUntil(now);
  }
}
