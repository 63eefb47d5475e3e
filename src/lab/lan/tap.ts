import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import type { Endpoint } from '../../common';
import { type Datagram, Observer } from '../../capture';
import { type PlayerState, SnapFlag } from '../../q3proto';

/** About six minutes of a meshed game. */
const MAX_DATAGRAMS = 100_000;

/** Containers share their host's clock. */
export const wallClockMs = (): number => performance.timeOrigin + performance.now();

/** What a game connects to. It passes everything on at once, and so sees just what the game sends and receives. */
export class Tap {
  /** From the first on. Undefined once there have been too many to keep. */
  datagrams: Datagram[] | undefined = [];
  /** The game's own, while it is playing. */
  playerState: PlayerState | undefined;
  private readonly observer = new Observer();
  private readonly socket = createSocket('udp4', (payload, from) => this.pass(payload, from));

  constructor(private readonly ends: { at: Endpoint; game: Endpoint; onward: Endpoint }) {}

  async open(): Promise<void> {
    await once(this.socket.bind(this.ends.at.port, this.ends.at.address), 'listening');
  }

  close(): void {
    this.socket.close();
  }

  private pass(payload: Buffer, sender: Endpoint): void {
    const { at, game, onward } = this.ends;
    const fromGame = sender.port === game.port;
    const receiver = fromGame ? onward : game;
    this.socket.send(payload, receiver.port, receiver.address);

    const datagram = { timeMs: wallClockMs(), from: fromGame ? game : at, to: fromGame ? at : game, payload };
    if (this.datagrams && this.datagrams.push(datagram) > MAX_DATAGRAMS) this.datagrams = undefined;
    // The send above leaves only when this turn is over, and should not wait for the decoding.
    setImmediate(() => this.read(datagram));
  }

  private read(datagram: Datagram): void {
    const seen = this.observer.see(datagram);
    const snapshot = seen?.kind === 'server' ? seen.message.snapshot : undefined;
    if (snapshot) this.playerState = snapshot.snapFlags & SnapFlag.NOT_ACTIVE ? undefined : snapshot.ps;
  }
}
