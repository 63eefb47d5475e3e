import { distance } from '../common';
import { guess, HOLD_MS } from './guess';
import type { Course, Pose } from './types';

/** How far a peer's guess may be off. The server's own snapshots have whole units and whole degrees. */
const TOLERANCE = { units: 0.75, speed: 50, degrees: 1 };
const LOOKING_AWAY_FACTOR = 5;
/** News goes twice, since its loss would leave the peer guessing the wrong way. */
const REPEAT_AFTER_MS = 12;
/** Among more, packets come often enough to wake any peer. */
const FEW_PEERS = 3;

/** `now`: the peer's picture is wrong without it. `soon`: if the uplink has room. */
export type Need = 'now' | 'soon' | 'none';

const turnBetween = (a: number, b: number): number => Math.abs(((a - b + 540) % 360) - 180);

/** Which of our poses one peer needs. */
export class Updates {
  /** Of the peer's own last pose. An earlier release has none, does not guess, and gets all ours. */
  peerCourse: Course | undefined;
  private last: { readonly pose: Pose; readonly keys: number; readonly wasNews: boolean } | undefined;
  /** By our command time, while the upload limit holds back news. */
  private newsSince: number | undefined;

  /** `keys` differs whenever the player's movement keys do. `audience` is how many peers may have the pose. */
  need(pose: Pose, keys: number, looking: boolean, audience: number): Need {
    const { last } = this;
    if (!this.peerCourse || !last || !pose.course) return 'now';
    const before = last.pose;
    const elapsed = pose.commandTime - before.commandTime;
    const hold = HOLD_MS[looking ? 'looking' : 'lookingAway'];
    if (elapsed <= 0 || pose.teleportBit !== before.teleportBit || pose.mover !== before.mover) return 'now';

    const factor = looking ? 1 : LOOKING_AWAY_FACTOR;
    const guessed = guess(before, elapsed);
    const changed =
      keys !== last.keys ||
      pose.posture?.legsAnim !== before.posture?.legsAnim ||
      pose.posture?.ducked !== before.posture?.ducked;
    const isNews =
      (changed && looking) ||
      distance(pose.origin, guessed.origin) > factor * TOLERANCE.units ||
      distance(pose.velocity, guessed.velocity) > factor * TOLERANCE.speed;
    // After a silence behind a frontier nothing has been held back.
    if (isNews && elapsed <= 2 * hold.most) this.newsSince ??= pose.commandTime;
    const { frameMs } = pose.course;
    if (isNews || elapsed + frameMs > hold.most) return 'now';

    if (looking && this.peerCourse.wantsAll && audience <= FEW_PEERS) return 'soon';
    const turned = Math.max(turnBetween(pose.yaw, before.yaw), Math.abs(pose.pitch - before.pitch));
    const repeats = looking && last.wasNews && elapsed >= REPEAT_AFTER_MS;
    return changed || repeats || turned >= factor * TOLERANCE.degrees || elapsed + frameMs / 2 >= hold.usual
      ? 'soon'
      : 'none';
  }

  /** The pose is being sent. Returns for how long news has been held back. */
  noteSent(pose: Pose, keys: number): number {
    const heldMs = pose.commandTime - (this.newsSince ?? pose.commandTime);
    this.last = { pose, keys, wasNews: keys !== this.last?.keys };
    this.newsSince = undefined;
    return heldMs;
  }
}
