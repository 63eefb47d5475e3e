import type { Random } from '../common';

export interface Conditions {
  readonly delayMs?: number;
  /** Each packet's delay is drawn evenly from `delayMs` ± this, so packets that leave close together may swap. */
  readonly jitterMs?: number;
  /** The share of packets lost, from 0 to 1, each independently. */
  readonly loss?: number;
  /** Nothing gets in. Packets already under way still arrive. */
  readonly cut?: boolean;
}

/** One direction of a network path. It only decides each packet's fate, so it serves real and virtual time alike. */
export class Path {
  private heldUntil = -Infinity;

  constructor(
    public conditions: Conditions,
    private readonly random: Random,
  ) {}

  /** Nothing is lost, but all that is sent in this time leaves together at its end, as from a busy Wi-Fi adapter. */
  hold(ms: number, now: number): void {
    this.heldUntil = Math.max(this.heldUntil, now + ms);
  }

  /** When a packet sent at `now` arrives, if it does. */
  arrival(now: number): number | undefined {
    const { delayMs = 0, jitterMs = 0, loss = 0, cut = false } = this.conditions;
    // Always two draws, so that a change of conditions leaves the luck of later packets as it was.
    const lost = this.random.chance(loss);
    const jitter = this.random.between(-jitterMs, jitterMs);
    return cut || lost ? undefined : Math.max(now, this.heldUntil) + Math.max(0, delayMs + jitter);
  }
}
