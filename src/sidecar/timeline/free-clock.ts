import { ClockRule } from '../../q3proto';
import { clamp } from '../../common';

/** At rest the clock draws this far behind its snapshots, beyond one interval. */
export const TRAIL_MS = ClockRule.marginMs + ClockRule.nudgeMs.back;
/** More than can arrive between two packets of a game that is drawing. */
const MAX_WAITING = 32;
/** The mean time by which the clock overruns a snapshot. Jitter of 30 ms makes about 1, and of 80 ms about 7. */
const RAGGED = { fromMs: 3, untilMs: 1.5 };
/** Over a few seconds, and with a limit, so that no single stall counts for much. */
const OVERRUN = { weight: 0.02, maxMs: 40 };

/**
 * The clock of a game that gets the real snapshots as they arrive, without `cl_timeNudge`. It comes to rest where a
 * third of them are late, so jitter and loss move it as they would move the plain game's.
 */
export class FreeClock {
  /** Render time minus our time. */
  offset: number | undefined;
  ragged = false;
  private overrunMs = 0;
  /** A clock that was set overruns every snapshot until it has slewed back, which says nothing of the link. */
  private settled = false;
  private waiting: { serverTime: number; at: number }[] = [];
  private newest = -Infinity;
  private lastFrame = -Infinity;

  noteSnapshot(serverTime: number, now: number): void {
    if (this.waiting.push({ serverTime, at: now }) > MAX_WAITING) this.waiting.shift();
  }

  /** `fullRateMs`: the plain game would get snapshots this far apart, and we have asked for fewer. */
  noteFrame(start: number, fullRateMs: number | undefined): void {
    const { lastFrame } = this;
    this.lastFrame = start;
    const arrived = this.waiting.findLastIndex(({ at }) => at <= start);
    if (arrived < 0) return;
    const { serverTime } = this.waiting.splice(0, arrived + 1)[arrived];
    const before = fullRateMs === undefined ? this.newest : serverTime - fullRateMs;
    this.newest = serverTime;

    const target = serverTime - start;
    const offset = this.offset ?? target;
    const error = Math.abs(target - offset);
    const ranOut =
      lastFrame + offset >= before - ClockRule.marginMs || start + offset >= serverTime - ClockRule.marginMs;
    this.settled = error <= ClockRule.resetMs && Number.isFinite(before) && (this.settled || !ranOut);
    if (this.settled) this.noteOverrun(lastFrame + offset - before);
    if (error > ClockRule.resetMs) this.offset = target;
    else if (error > ClockRule.halveMs) this.offset = (offset + target) / 2;
    else this.offset = offset + (ranOut ? ClockRule.nudgeMs.back : ClockRule.nudgeMs.on);
  }

  private noteOverrun(ms: number): void {
    if (!Number.isFinite(ms)) return;
    this.overrunMs += OVERRUN.weight * (clamp(ms, 0, OVERRUN.maxMs) - this.overrunMs);
    this.ragged = this.overrunMs > (this.ragged ? RAGGED.untilMs : RAGGED.fromMs);
  }
}
