/** How far the game's clock may be from the plain one. Behind, it would draw others later than the plain game does. */
const TOLERANCE = { behindMs: 2, aheadMs: 5 };
/** Each steering costs two systeminfos, so a passing error is left alone. */
const PATIENCE_MS = 200;
/** A game that follows is back in place much sooner, and never first moves this far the other way. */
const GIVE_UP_AFTER = { ms: 1000, frames: 60 };
const WRONG_WAY_MS = 20;
/** Further off, the game's own rule and real snapshots do better than we can. */
const MAX_ERROR_MS = 80;
/** The game gains 1 ms in a frame whose snapshot is over 5 ms ahead of its clock, and loses 2 otherwise. */
const LEAD_TO_GAIN_MS = 8;
const LEAD_TO_LOSE_MS = 2;
/** We see the clock two frames late, and the hold takes two more, in which it gains. */
const ARRIVED_MS = { gaining: -2, losing: 3 };

/**
 * Keeps the game's clock near the plain one. It is held still nearly always. When drift or a new route has moved the
 * two apart, it is let go for a few frames, and the times on our snapshots decide which way the game nudges it.
 */
export class Steering {
  private steeringSince: number | undefined;
  private offSince: number | undefined;
  private gaining = false;
  private firstError = 0;
  /** The hold takes effect when the game has drawn this time. */
  private heldFrom = Infinity;

  get wantsHold(): boolean {
    return this.steeringSince === undefined;
  }

  /** Whether the last hold has taken effect, by the time of the game's newest usercmd. */
  holdsBy(commandTime: number | undefined): boolean {
    return commandTime !== undefined && commandTime >= this.heldFrom;
  }

  /** The game does not follow. */
  isLost(error: number, frameMs: number, now: number): boolean {
    if (this.steeringSince === undefined) return Math.abs(error) > MAX_ERROR_MS;
    const patienceMs = Math.max(GIVE_UP_AFTER.ms, GIVE_UP_AFTER.frames * frameMs);
    return now - this.steeringSince > patienceMs || Math.abs(error) > this.firstError + WRONG_WAY_MS;
  }

  reset(): void {
    this.steeringSince = this.offSince = undefined;
  }

  /**
   * Call it before each frame's snapshot. `error` is the game's clock minus the plain one. Returns how far ahead of
   * the frame's time the stamp must be, or undefined if the clock is held and any will do.
   */
  lead(renderTime: number, error: number, timeNudge: number, wasHeld: boolean, now: number): number | undefined {
    if (this.steeringSince === undefined) {
      const off = error < -TOLERANCE.behindMs || error > TOLERANCE.aheadMs;
      this.offSince = off ? (this.offSince ?? now) : undefined;
      if (this.offSince !== undefined && now - this.offSince > PATIENCE_MS) {
        this.steeringSince = now;
        this.gaining = error < 0;
        this.firstError = Math.abs(error);
      }
    }
    if (this.gaining ? error > ARRIVED_MS.gaining : error < ARRIVED_MS.losing) this.steeringSince = undefined;

    const steering = this.steeringSince !== undefined;
    if (steering) this.offSince = undefined;
    // The rule applies to the clock before `cl_timeNudge`. That is only a guess, so it may only add to the margin.
    if (steering && !this.gaining) return LEAD_TO_LOSE_MS + Math.min(timeNudge, 0);
    const lead = LEAD_TO_GAIN_MS + Math.max(timeNudge, 0);
    if (steering) return lead;

    if (!wasHeld) this.heldFrom = renderTime + lead;
    return renderTime <= this.heldFrom ? lead : undefined;
  }
}
