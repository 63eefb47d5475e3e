import type { Received } from '../q3proto';
import type { Datagram } from './datagram';

/** The counts of one direction of a connection. */
export class Traffic {
  /** Those that became part of a message, so one that was captured twice counts once. */
  datagrams = 0;
  /** Their UDP payload. */
  bytes = 0;
  messages = 0;
  /** Messages that a later one overtook, or that never came. */
  lost = 0;
  /** Datagrams seen twice or too late. */
  stale = 0;
  unreadable = 0;
  firstMs = 0;
  lastMs = 0;
  private sequence = 0;

  /** `bits` is the decoder's running tally of what the messages carried. */
  constructor(readonly bits: Readonly<Record<string, number>>) {}

  count({ payload, timeMs }: Datagram, received: Received<unknown>): void {
    if (received.kind === 'ignored') {
      if (received.reason === 'stale') this.stale++;
      else if (received.reason !== 'missing-fragment') this.unreadable++;
      return;
    }
    if (this.datagrams++ === 0) this.firstMs = timeMs;
    this.lastMs = timeMs;
    this.bytes += payload.length;
    if (received.kind === 'fragment') return;
    this.messages++;
    this.lost += received.sequence - this.sequence - 1;
    this.sequence = received.sequence;
  }
}
