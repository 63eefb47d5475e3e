import type { Pose, Vec3 } from './types';

/** Half of a wide field of view, and some more for a peer who is turning towards us. */
const LOOKING_COSINE = Math.cos((75 * Math.PI) / 180);
const LOOKING_WEIGHT = 5;
/** At this distance a peer counts half as much again as a far one, and close up twice. */
const NEAR = 600;
const POSE_HOLDS_MS = 1000;

/** How much our poses show on one peer's screen. When the uplink is short, it gets its share in proportion. */
export class Interest {
  /** Grows with each frame that the peer goes without a pose. The peer with the most is served first. */
  credit = 0;
  private pose: Pose | undefined;
  private poseAt = -Infinity;

  notePose(pose: Pose, now: number): void {
    this.pose = pose;
    this.poseAt = now;
  }

  /** One of our frames has passed, with us at `origin`. */
  accrue(origin: Vec3, now: number): void {
    const { pose } = this;
    this.credit += pose && now - this.poseAt < POSE_HOLDS_MS ? weigh(pose, origin) : 1;
  }
}

function weigh({ origin: from, yaw }: Pose, to: Vec3): number {
  const [x, y] = [to[0] - from[0], to[1] - from[1]];
  const distance = Math.sqrt(x * x + y * y);
  const radians = (yaw * Math.PI) / 180;
  const looking = x * Math.cos(radians) + y * Math.sin(radians) >= LOOKING_COSINE * distance;
  return (looking ? LOOKING_WEIGHT : 1) * (1 + NEAR / (NEAR + distance));
}
