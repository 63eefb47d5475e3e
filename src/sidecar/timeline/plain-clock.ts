import { clamp, mean } from '../../common';
import { ClientRule, ServerRule } from '../../q3proto';
import { FreeClock } from './free-clock';

/** Snapshots over which the game's clock must keep its place. While it still slews it moves 1 ms or more in each. */
const WINDOW = 16;
const STEADY_MS = 8;
/** The share of its way to the free clock that ours goes with each snapshot. The free one never stands still. */
const SMOOTHING = 0.1;
/** How far smoothing may take it from the free clock. Ahead, it runs out of snapshots more often than the plain game. */
const FROM_FREE = { behindMs: 10, aheadMs: 2 };

/**
 * The clock that the game would have without us: the engine's rule, run on the real snapshots' arrivals. While those
 * pass as they are, it learns how far the game is from that. While we insert, that distance is the one to keep:
 * missiles, lifts, bots and lag compensation are then as in the plain game.
 */
export class PlainClock {
  /** The usual time between two real snapshots. */
  intervalMs: number = ServerRule.frameMs;
  private readonly free = new FreeClock();
  /** At the snapshot before. We see the game's clock about that late. */
  private lastFree: number | undefined;
  private smoothed: number | undefined;
  /** How far the game draws behind the free clock. */
  private trail: number | undefined;
  private intervals: number[] = [];
  private lastTime: number | undefined;
  private window: { game: number; trail: number }[] = [];

  /** Render time minus our time. Undefined until the game's clock has been seen to settle. */
  get offset(): number | undefined {
    return this.trail === undefined ? undefined : this.smoothed! - this.trail;
  }

  /** The player's `cl_timeNudge`, give or take a millisecond or two. `cl_autoNudge` knows no limit. */
  get timeNudge(): number {
    return Math.min(this.trail ?? 0, ClientRule.maxTimeNudgeMs);
  }

  /** Snapshots come so unevenly that the plain game often has to guess where players are. */
  get ragged(): boolean {
    return this.free.ragged;
  }

  /** The game has begun so many frames since its last packet, the last of them now. */
  noteFrames(count: number, frameMs: number, thinned: boolean, now: number): void {
    const fullRateMs = thinned ? this.intervalMs : undefined;
    for (let ago = count - 1; ago >= 0; ago--) this.free.noteFrame(now - ago * frameMs, fullRateMs);
  }

  /**
   * `gameOffset` is given only while the game sets its clock by real snapshots. `thinned`: we have asked for fewer of
   * them than the game would get, so their spacing says nothing.
   */
  noteSnapshot(serverTime: number, gameOffset: number | undefined, thinned: boolean, now: number): void {
    this.free.noteSnapshot(serverTime, now);
    if (this.lastTime !== undefined && serverTime > this.lastTime && !thinned) {
      this.intervals = [...this.intervals.slice(-8), serverTime - this.lastTime];
      this.intervalMs = this.intervals.toSorted((a, b) => a - b)[(this.intervals.length - 1) >> 1];
    }
    this.lastTime = serverTime;

    const { offset } = this.free;
    if (offset === undefined) return;
    const behind = (1 - SMOOTHING) * (offset - (this.smoothed ?? offset));
    this.smoothed = offset - clamp(behind, -FROM_FREE.aheadMs, FROM_FREE.behindMs);
    if (gameOffset === undefined) this.window = [];
    else this.learn(gameOffset, (this.lastFree ?? offset) - gameOffset);
    this.lastFree = offset;
  }

  private learn(game: number, trail: number): void {
    this.window = [...this.window.slice(1 - WINDOW), { game, trail }];
    if (this.window.length < WINDOW) return;
    const halves = [this.window.slice(0, WINDOW / 2), this.window.slice(WINDOW / 2)];
    const [games, trails] = (['game', 'trail'] as const).map((key) =>
      halves.map((half) => mean(half.map((it) => it[key]))),
    );
    if ([games, trails].every(([older, newer]) => Math.abs(newer - older) < STEADY_MS / 2)) this.trail = trails[1];
  }
}
