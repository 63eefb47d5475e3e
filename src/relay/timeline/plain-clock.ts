import { clamp } from '../vec';

/** Snapshots over which the game's clock must keep its distance. While it still slews it moves 1 ms or more in each. */
const WINDOW = 16;
const STEADY_MS = 8;
/** The game halves an error above this, instead of nudging. */
const JUMP_MS = 100;
const MAX_LATE_IN_A_ROW = 8;
/** By its own rule the game's clock is about this far behind one snapshot when the next arrives. */
const NATURAL_TRAIL_MS = 3;

/**
 * The clock that the game would have without us. While real snapshots pass as they are, it learns how far the game
 * trails their arrival. While we insert, that distance is the one to keep: missiles, lifts, bots and lag compensation
 * are then as in the plain game.
 */
export class PlainClock {
  /** The usual time between two real snapshots. */
  intervalMs = 50;
  /** We have asked for fewer snapshots than the game would get, so their spacing says nothing. */
  thinned = false;
  /** Server time minus our time, as snapshots arrive. */
  private arrivalOffset: number | undefined;
  /** How far the game draws behind that, beyond one interval. */
  private trail: number | undefined;
  private intervals: number[] = [];
  private lastTime: number | undefined;
  private lateInARow = 0;
  private window: number[] = [];

  /** Render time minus our time. Undefined until the game's clock has been seen to settle. */
  get offset(): number | undefined {
    return this.trail === undefined ? undefined : this.arrivalOffset! - this.intervalMs - this.trail;
  }

  /** The player's `cl_timeNudge`, give or take the jitter. */
  get timeNudge(): number {
    return clamp((this.trail ?? NATURAL_TRAIL_MS) - NATURAL_TRAIL_MS, -30, 30);
  }

  /** `gameOffset` is given only while the game sets its clock by real snapshots. */
  noteSnapshot(serverTime: number, gameOffset: number | undefined, now: number): void {
    this.noteArrival(serverTime - now);
    if (this.lastTime !== undefined && serverTime > this.lastTime && !this.thinned) {
      this.intervals = [...this.intervals.slice(-8), serverTime - this.lastTime];
      this.intervalMs = this.intervals.toSorted((a, b) => a - b)[(this.intervals.length - 1) >> 1];
    }
    this.lastTime = serverTime;

    if (gameOffset === undefined) this.window = [];
    else this.learn(this.arrivalOffset! - this.intervalMs - gameOffset);
  }

  private noteArrival(sample: number): void {
    const early = sample - (this.arrivalOffset ?? -Infinity);
    // A snapshot can be late by chance, but early only if the server's clock has jumped.
    this.lateInARow = early < -JUMP_MS ? this.lateInARow + 1 : 0;
    if (early > JUMP_MS || this.lateInARow > MAX_LATE_IN_A_ROW) this.arrivalOffset = sample;
    else this.arrivalOffset! += 0.1 * clamp(early, -20, 20);
  }

  private learn(trail: number): void {
    this.window = [...this.window.slice(1 - WINDOW), trail];
    if (this.window.length < WINDOW) return;
    const older = mean(this.window.slice(0, WINDOW / 2));
    const newer = mean(this.window.slice(WINDOW / 2));
    if (Math.abs(newer - older) < STEADY_MS / 2) this.trail = newer;
  }
}

const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
