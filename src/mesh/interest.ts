import type { Vec3 } from '../common';
import type { Pose } from './types';

/** Half of a wide field of view, and some more for a peer who is turning towards us. */
const LOOKING_COSINE = Math.cos((75 * Math.PI) / 180);
/** More would gain those who look little, and in a full game leave the others too few poses to beat the server. */
const LOOKING_WEIGHT = 3.5;
/** At this distance a peer counts half as much again as a far one, and close up twice. */
const NEAR = 600;
const POSE_HOLDS_MS = 1000;

/** How much our poses show on one peer's screen. When the uplink is short, it gets its share in proportion. */
export class Interest {
  /** Grows with each frame that the peer goes without a pose that it needs. The peer with the most is served first. */
  credit = 0;
  private weight = 1;
  /** Where the peer stands and which way it faces, seen from above. */
  private x = 0;
  private y = 0;
  private facingX = 0;
  private facingY = 0;
  private poseAt = -Infinity;

  notePose({ origin, yaw }: Pose, now: number): void {
    const radians = (yaw * Math.PI) / 180;
    this.x = origin[0];
    this.y = origin[1];
    this.facingX = Math.cos(radians);
    this.facingY = Math.sin(radians);
    this.poseAt = now;
  }

  /** Whether we, at `origin`, may be on the peer's screen. One whose pose we lack may be looking. */
  looksAt(origin: Vec3, now: number): boolean {
    if (now - this.poseAt >= POSE_HOLDS_MS) return true;
    const [x, y] = [origin[0] - this.x, origin[1] - this.y];
    return x * this.facingX + y * this.facingY >= LOOKING_COSINE * Math.sqrt(x * x + y * y);
  }

  /** One of our frames has passed in which the peer needs a pose, with us at `origin`. */
  accrue(origin: Vec3, now: number): void {
    const closeness = 1 + NEAR / (NEAR + Math.hypot(origin[0] - this.x, origin[1] - this.y));
    const known = now - this.poseAt < POSE_HOLDS_MS;
    this.weight = known ? (this.looksAt(origin, now) ? LOOKING_WEIGHT : 1) * closeness : 1;
    this.credit += this.weight;
  }

  /** Turns come only at whole frames, which is half a frame late on average. Short waits lose most by that. */
  served(): void {
    this.credit = this.weight / 2;
  }
}
