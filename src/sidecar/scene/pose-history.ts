import type { Pose } from '../../mesh';
import { add, clamp, lerp, lerpAngle, subtract, travel, type Vec3 } from '../../common';

/** Longer than any view holds a peer back. */
const HISTORY_MS = 600;
/** Covers a few lost packets. Over this time a player who turns round is off by about 4 units. */
const MAX_EXTRAPOLATION_MS = 40;
/** Between poses so far apart a player can turn round, and any guess would be corrected with a jerk. */
const SPARSE_MS = 50;
/** Between two poses that are further apart, the server's snapshots tell more of the way. */
const MAX_GAP_MS = 100;
/** A peer whose packets come this much earlier or later than usual has set its clock. */
const CLOCK_JUMP = { ms: 60, poses: 8 };
/** Poses that resume after such a gap, and this much earlier or later, have taken another route. */
const NEW_ROUTE = { gapMs: 250, ms: 20 };

export interface Sample {
  readonly origin: Vec3;
  /** What the peer said last. `origin` is extrapolated from there if it differs. */
  readonly known: Vec3;
  readonly velocity: Vec3;
  readonly pitch: number;
  readonly yaw: number;
  readonly movementDir: number;
}

interface Point {
  readonly pose: Pose;
  /** Where the lift under the peer stood for this pose. */
  readonly liftOrigin: Vec3 | undefined;
}

/** One peer's recent poses, by the peer's own command time, and how that time relates to ours and the server's. */
export class PoseHistory {
  private points: Point[] = [];
  private outliers = 0;
  private intervals = [8, 8, 8, 8, 8];
  private intervalMs = 8;
  /** Our time minus the command time, as poses arrive. */
  private arrivalDelay = 0;
  /** A snapshot's time minus the command time at which it shows this peer. */
  serverDelay = 0;
  /** Our time when the last pose came. */
  newestAt: number | undefined;

  /** Our time when the next pose should arrive. */
  get nextPoseAt(): number {
    return (this.points.at(-1)?.pose.commandTime ?? Infinity) + this.intervalMs + this.arrivalDelay;
  }

  /** The command time to draw at our time `now`, on average half a pose behind the newest, or a whole one if sparse. */
  freshTime(now: number): number {
    const { intervalMs } = this;
    const guessedMs = clamp(SPARSE_MS - intervalMs, 0, intervalMs / 2);
    return now - this.arrivalDelay - intervalMs + guessedMs;
  }

  add(pose: Pose, liftOrigin: Vec3 | undefined, now: number): void {
    const last = this.points.at(-1)?.pose;
    const elapsed = last ? pose.commandTime - last.commandTime : Infinity;
    const lateness = now - pose.commandTime - this.arrivalDelay;
    const serverDelay = pose.basis.serverTime - pose.basis.commandTime;
    this.outliers = Math.abs(lateness) > CLOCK_JUMP.ms ? this.outliers + 1 : 0;
    const rerouted = elapsed > NEW_ROUTE.gapMs && Math.abs(lateness) > NEW_ROUTE.ms;

    if (elapsed <= 0 || elapsed > HISTORY_MS || rerouted || this.outliers >= CLOCK_JUMP.poses) {
      this.points = [];
      this.outliers = 0;
      this.arrivalDelay += lateness;
      this.serverDelay = serverDelay;
    } else {
      // Limited steps: the burst after a stall says little about the usual delay.
      this.arrivalDelay += 0.05 * clamp(lateness, -10, 10);
      this.serverDelay += 0.02 * clamp(serverDelay - this.serverDelay, -20, 20);
      // The median follows a new rate within three poses, and takes no notice of a lost one.
      this.intervals = [...this.intervals.slice(1), elapsed];
      this.intervalMs = this.intervals.toSorted((a, b) => a - b)[this.intervals.length >> 1];
    }
    this.newestAt = now;
    this.points.push({ pose, liftOrigin });
    while (this.points[0].pose.commandTime < pose.commandTime - HISTORY_MS) this.points.shift();
  }

  /**
   * The peer at a command time, from poses on the given side of a teleport alone. Undefined if those do not reach that
   * far. `liftNow` tells where a lift is in the picture.
   */
  sample(time: number, teleportBit: boolean, liftNow: (entity: number) => Vec3 | undefined): Sample | undefined {
    const { points } = this;
    const last = points.findLastIndex(({ pose }) => pose.teleportBit === teleportBit);
    let index = last;
    while (index > 0 && points[index].pose.commandTime > time && points[index - 1].pose.teleportBit === teleportBit) {
      index--;
    }
    if (index < 0) return undefined;

    const { pose } = points[index];
    const known = originOf(points[index], liftNow);
    const ahead = time - pose.commandTime;
    const bridged = index < last && points[index + 1].pose.commandTime - pose.commandTime <= MAX_GAP_MS;
    if (ahead < 0 || (ahead > this.reachMs && !bridged)) return undefined;
    const { velocity, pitch, yaw, movementDir } = pose;
    if (index === last) return { origin: travel(known, velocity, ahead), known, velocity, pitch, yaw, movementDir };

    const next = points[index + 1].pose;
    const share = ahead / (next.commandTime - pose.commandTime);
    const origin = lerp(known, originOf(points[index + 1], liftNow), share);
    return {
      origin,
      known: origin,
      velocity: lerp(velocity, next.velocity, share),
      pitch: lerpAngle(pitch, next.pitch, share),
      yaw: lerpAngle(yaw, next.yaw, share),
      movementDir: next.movementDir,
    };
  }

  /** How far past a pose the peer may be drawn. One long interval may be the first at a lower rate, so it counts at once. */
  private get reachMs(): number {
    return MAX_EXTRAPOLATION_MS + Math.max(this.intervalMs, Math.min(this.intervals.at(-1)!, MAX_GAP_MS)) / 2;
  }
}

function originOf({ pose, liftOrigin }: Point, liftNow: (entity: number) => Vec3 | undefined): Vec3 {
  const now = pose.mover === undefined ? undefined : liftNow(pose.mover);
  return now && liftOrigin ? add(pose.origin, subtract(now, liftOrigin)) : pose.origin;
}
