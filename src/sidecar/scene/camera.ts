import type { PlayerState, Snapshot } from '../../q3proto';

/** The least delay of the server's playerstates is looked for over this time. */
const WINDOW_MS = 2000;
/** To follow a longer delay the camera has to rest, so it does not for less than this. */
const SLACK_MS = 12;

/** Of the whole playerstates from the one in `shown` on, the nearest to that time. */
export type WholeStateAt = (shown: Snapshot, commandTime: number) => PlayerState;

/**
 * A demo's playback, and a game that does not predict, blend from one snapshot's playerstate to the next. If inserted
 * snapshots repeated the server's, the view would rest and then jump. So each has the player a frame further on.
 */
export class Camera {
  /** The last snapshot got another playerstate than the server's. */
  hasMovedOn = false;
  private commandTime = -Infinity;
  /** The time that is drawn, minus the playerstate's. At the least that real ones have, none of them skips ahead. */
  private delayMs = Infinity;
  private window = { leastMs: Infinity, until: -Infinity };

  constructor(private readonly wholeStateAt: WholeStateAt) {}

  /** `renderTime` is that of the frame that the snapshot is for. */
  move(snapshot: Snapshot, renderTime: number): Snapshot {
    const time = Math.min(snapshot.serverTime, renderTime);
    this.noteDelay(time - snapshot.ps.commandTime, time);
    // A step back would play an event twice.
    const ps = this.wholeStateAt(snapshot, Math.max(time - this.delayMs, this.commandTime));
    this.commandTime = ps.commandTime;
    this.hasMovedOn = ps !== snapshot.ps;
    return { ...snapshot, ps };
  }

  private noteDelay(ms: number, time: number): void {
    const leastMs = Math.min(this.window.leastMs, ms);
    const closes = time >= this.window.until;
    this.delayMs = closes && leastMs > this.delayMs + SLACK_MS ? leastMs : Math.min(this.delayMs, ms);
    this.window = closes ? { leastMs: ms, until: time + WINDOW_MS } : { leastMs, until: this.window.until };
  }
}
