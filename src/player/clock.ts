import { ClientRule, ClockRule } from '../q3proto';
import { Drop } from './types';

/** The client's render time: its own clock plus an offset that it steers by the snapshots' times. */
export class RenderClock {
  /** The time of the latest frame, and so of the next usercmd. */
  time: number;
  private offset: number;
  private newestSeen: number;
  private ranOut = false;
  private readonly timeNudge: number;

  /** Starts at the first active snapshot. */
  constructor(snapshotTime: number, localTime: number, timeNudge = 0) {
    this.time = this.newestSeen = snapshotTime;
    this.offset = snapshotTime - localTime;
    this.timeNudge = Math.min(Math.max(timeNudge, -ClientRule.maxTimeNudgeMs), ClientRule.maxTimeNudgeMs);
  }

  /**
   * One frame. `newest` is the newest snapshot's time, and `arrived` says that it came since the last frame. A `nudge`
   * that is given has no limit.
   */
  advance(localTime: number, newest: number, arrived: boolean, timescale = 1, nudge = this.timeNudge): number {
    if (newest < this.newestSeen) throw new Drop(`snapshot time went back from ${this.newestSeen} to ${newest}`);
    this.newestSeen = newest;
    this.time = Math.max(this.time, localTime + this.offset - nudge);
    if (localTime + this.offset >= newest - ClockRule.marginMs) this.ranOut = true;
    if (!arrived) return this.time;

    const target = newest - localTime;
    const error = Math.abs(target - this.offset);
    if (error > ClockRule.resetMs) {
      this.offset = target;
      this.time = newest;
    } else if (error > ClockRule.halveMs) {
      this.offset = Math.floor((this.offset + target) / 2);
    } else if (timescale === 0 || timescale === 1) {
      this.offset += this.ranOut ? -2 : 1;
      this.ranOut = false;
    }
    return this.time;
  }
}
