import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { EventLoop } from '../../src/virtual';

export const HOST = '127.0.0.1';
/** One way. */
export const DELAY_MS = { server: 25, peer: 3, game: 0.1 };

/** A frame and a half. */
const LATE_MS = 12;

type Receiver = (datagram: Buffer, fromPort: number) => void;

/**
 * The time and the sockets of all scripted players. Their agenda follows `performance.now()`, and each event sees the
 * time for which it was set. So many players can share a process without making one another's frames uneven.
 */
export class Network {
  readonly agenda = new EventLoop();
  private readonly ports = new Map<number, { socket: Socket; receive: Receiver }>();
  private readonly pump = setInterval(() => this.catchUp(), 1);
  private readonly startedAt = performance.now();
  private lateMs = 0;

  constructor() {
    this.agenda.runUntil(performance.now());
  }

  /** The share of the time in which the players' packets left late, because this process got too little of a core. */
  get lateShare(): number {
    return this.lateMs / (performance.now() - this.startedAt);
  }

  /** A socket whose datagrams take `delayMs` each way. Those to another of ours stay in memory. */
  async open(delayMs: number, receive: Receiver): Promise<{ port: number; send(d: Buffer, to: number): void }> {
    const { agenda, ports } = this;
    const socket = createSocket('udp4', (datagram, from) =>
      agenda.at(performance.now() + delayMs, () => receive(datagram, from.port)),
    );
    await once(socket.bind(0, HOST), 'listening');
    const { port } = socket.address();
    ports.set(port, { socket, receive });
    const deliver = (datagram: Buffer, to: number): void =>
      ports.has(to) ? ports.get(to)!.receive(datagram, port) : socket.send(datagram, to, HOST);
    return { port, send: (datagram, to) => agenda.at(agenda.now + delayMs, () => deliver(datagram, to)) };
  }

  close(): void {
    clearInterval(this.pump);
    for (const { socket } of this.ports.values()) socket.close();
    this.ports.clear();
  }

  private catchUp(): void {
    const now = performance.now();
    this.lateMs += Math.max(0, now - this.agenda.now - LATE_MS);
    this.agenda.runUntil(now);
  }
}
