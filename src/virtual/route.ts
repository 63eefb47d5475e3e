import { type Conditions, Path } from './path';
import type { Random } from '../common';
import type { EventLoop } from './event-loop';

/** IPv4 and UDP. */
export const HEADER_BYTES = 28;

/** One direction between two sockets. */
export class Route {
  /** Sees each datagram as it leaves. Returns what travels in its place, or undefined to lose it. */
  hook: ((datagram: Buffer) => Buffer | undefined) | undefined;
  /** Of all that was sent, lost or not, headers included. */
  readonly sent = { packets: 0, bytes: 0 };
  private readonly path: Path;

  /** `deliver` is the socket at the far end. Call it to have a datagram arrive now. */
  constructor(
    private readonly loop: EventLoop,
    private readonly usual: Conditions,
    random: Random,
    readonly deliver: (datagram: Buffer) => void,
  ) {
    this.path = new Path(usual, random);
  }

  get conditions(): Conditions {
    return this.path.conditions;
  }

  change(conditions: Conditions): void {
    this.path.conditions = { ...this.path.conditions, ...conditions };
  }

  /** Undoes all changes. */
  restore(): void {
    this.path.conditions = this.usual;
  }

  hold(ms: number): void {
    this.path.hold(ms, this.loop.now);
  }

  send(datagram: Buffer): void {
    this.sent.packets++;
    this.sent.bytes += datagram.length + HEADER_BYTES;
    const payload = this.hook ? this.hook(datagram) : datagram;
    const arrival = this.path.arrival(this.loop.now);
    if (payload && arrival !== undefined) this.loop.at(arrival, () => this.deliver(payload));
  }
}
