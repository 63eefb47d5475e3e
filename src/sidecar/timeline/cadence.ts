import { clamp } from '../../common';
import type { GameClock } from './game-clock';

/** Covers a timer's millisecond steps, the encoding, and the way to the game. */
const MIN_MARGIN_MS = 2;
/** The margin comes to rest where one frame in 25 would go without, or at its least. */
const MARGIN_STEP = { missMs: 0.5, hitMs: -0.02 };

/**
 * Which of the game's frames gets the next snapshot, and when it must leave. The later it leaves, the fresher it is.
 * Where timers are coarse or the machine is busy, frames go without, and the margin grows until none does: at most to
 * a whole frame, when each of the game's packets triggers the next snapshot and no timer is needed.
 */
export class Cadence {
  private marginMs = MIN_MARGIN_MS;
  /** The start of the last frame that a snapshot was made for. */
  private served = -Infinity;

  constructor(private readonly clock: GameClock) {}

  /** The start of the next frame that has no snapshot yet. */
  nextFrame(now: number): number {
    const half = this.clock.frameMs / 2;
    return this.clock.frameAfter(Math.max(this.served + half, now - half));
  }

  /** From when a snapshot may leave for that frame. Before, it would land in the frame ahead of it. */
  opensAt(frame: number): number {
    const { frameMs, frameStart } = this.clock;
    const ahead = frame - frameMs;
    // Until its packet shows that frame begun, it may be running late.
    return ahead < frameStart + frameMs / 2 ? frameStart : ahead + frameMs / 4;
  }

  dueAt(frame: number): number {
    return frame - Math.min(this.marginMs, this.clock.frameMs);
  }

  noteServed(frame: number): void {
    this.served = frame;
  }

  /** A frame has begun. `fed`: it has all the snapshots that we made for it. */
  noteFrame(fed: boolean): void {
    const missed = !fed || this.served < this.clock.frameStart - this.clock.frameMs / 2;
    const step = missed ? MARGIN_STEP.missMs : MARGIN_STEP.hitMs;
    this.marginMs = clamp(this.marginMs + step, MIN_MARGIN_MS, Math.max(MIN_MARGIN_MS, this.clock.frameMs + 1));
  }
}
