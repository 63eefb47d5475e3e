import { guess, HOLD_MS, type Pose, type Posture } from '../../mesh';
import { add, clamp, lerp, lerpAngle, subtract, type Vec3 } from '../../common';
import { USUAL_FRAME_MS } from '../upstream/game-pace';

/** Longer than any view holds a peer back. */
const HISTORY_MS = 600;
/** Covers a few lost packets. Over this time a player who turns round is off by about 4 units. */
const MAX_EXTRAPOLATION_MS = 40;
/** Between poses so far apart a player can turn round, and any guess would be corrected with a jerk. */
const SPARSE_MS = 50;
/**
 * With a course, a whole frame of a peer at 30 fps can be guessed. A game that is itself so slow shows a wrong guess for
 * as long again, and gets half of that.
 */
const BOLDNESS = { byPeer: 1.7, byOwnGame: 0.8 };
/** A picture this far behind the newest pose is seldom corrected. */
const SHELTER_MS = 4;
/** Between two poses that are further apart, the server's snapshots tell more of the way. */
const MAX_GAP_MS = 100;
/** A peer whose packets come this much earlier or later than usual has set its clock. */
const CLOCK_JUMP = { ms: 60, poses: 8 };
/** Poses that resume after such a gap, and this much earlier or later, have taken another route. */
const NEW_ROUTE = { gapMs: 250, ms: 20 };
/** The means move at these rates with each pose that stands for this long. */
const FOLLOW = { perMs: 8, arrival: 0.05, server: 0.02 };

export interface Sample {
  readonly origin: Vec3;
  /** What the peer said last. `origin` is extrapolated from there if it differs. */
  readonly known: Vec3;
  readonly velocity: Vec3;
  readonly pitch: number;
  readonly yaw: number;
  readonly movementDir: number;
  readonly posture: Posture | undefined;
}

interface Point {
  readonly pose: Pose;
  /** Where the lift under the peer stood for this pose. */
  readonly liftOrigin: Vec3 | undefined;
}

type LiftNow = (entity: number) => Vec3 | undefined;

/** One peer's recent poses, by the peer's own command time, and how that time relates to ours and the server's. */
export class PoseHistory {
  private points: Point[] = [];
  private outliers = 0;
  /** Between the last poses. */
  private gaps = [8, 8, 8, 8, 8];
  /** For each of them, how long the peer could have done anything unknown to us. With a course that is less than the gap. */
  private intervals = [8, 8, 8, 8, 8];
  private intervalMs = 8;
  /** Our time minus the command time, as poses arrive. */
  private arrivalDelay = 0;
  /** A snapshot's time minus the command time at which it shows this peer. */
  serverDelay = 0;
  /** Our time when the last pose came. */
  newestAt: number | undefined;
  /** Of the game that draws these poses. */
  ownFrameMs = USUAL_FRAME_MS;

  /** Our time from when the next pose may arrive. */
  get nextPoseAt(): number {
    return (this.points.at(-1)?.pose.commandTime ?? Infinity) + this.intervalMs + this.arrivalDelay;
  }

  /** By this much the picture heads for a pose before its time, as the plain game's does for a snapshot. */
  get foresightMs(): number {
    return Math.max(0, this.intervalMs - this.guessedMs - SHELTER_MS) / 2;
  }

  /** The command time to draw at our time `now`: a little behind the newest, or a whole interval if those are sparse. */
  freshTime(now: number): number {
    return now - this.arrivalDelay - this.intervalMs + this.guessedMs;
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
      const weight = clamp(elapsed / FOLLOW.perMs, 1, 3);
      // Limited steps: the burst after a stall says little about the usual delay.
      this.arrivalDelay += FOLLOW.arrival * clamp(weight * lateness, -10 * weight, 10 * weight);
      this.serverDelay += weight * FOLLOW.server * clamp(serverDelay - this.serverDelay, -20, 20);
      this.noteInterval(pose, elapsed);
    }
    this.newestAt = now;
    this.points.push({ pose, liftOrigin });
    while (this.points[0].pose.commandTime < pose.commandTime - HISTORY_MS) this.points.shift();
  }

  /**
   * The peer at a command time, from poses on the given side of a teleport alone. Undefined if those do not reach that
   * far. `liftNow` tells where a lift is in the picture.
   */
  sample(time: number, teleportBit: boolean, liftNow: LiftNow): Sample | undefined {
    const { points } = this;
    const last = points.findLastIndex(({ pose }) => pose.teleportBit === teleportBit);
    let index = last;
    while (index > 0 && points[index].pose.commandTime > time && points[index - 1].pose.teleportBit === teleportBit) {
      index--;
    }
    if (index < 0) return undefined;

    const { pose } = points[index];
    const ahead = time - pose.commandTime;
    const bridged = index < last && points[index + 1].pose.commandTime - pose.commandTime <= MAX_GAP_MS;
    if (ahead < 0 || (ahead > this.reachMs && !bridged)) return undefined;
    return index === last
      ? after(points[index], ahead, liftNow)
      : between(points[index], points[index + 1], ahead, liftNow);
  }

  postureAt(time: number): Posture | undefined {
    return this.points.findLast(({ pose }) => pose.commandTime <= time)?.pose.posture;
  }

  private noteInterval({ course }: Pose, elapsed: number): void {
    this.gaps = [...this.gaps.slice(1), elapsed];
    this.intervals = [...this.intervals.slice(1), course ? Math.min(elapsed, course.frameMs + course.heldMs) : elapsed];
    // The median follows a new rate within three poses, and takes no notice of a lost one.
    this.intervalMs = this.intervals.toSorted((a, b) => a - b)[this.intervals.length >> 1];
  }

  /** How much of an interval is drawn before the pose at its end has come. */
  private get guessedMs(): number {
    const { intervalMs } = this;
    if (!this.points.at(-1)?.pose.course) return clamp(SPARSE_MS - intervalMs, 0, intervalMs / 2);
    const mostMs = Math.min(
      intervalMs - Math.min(intervalMs / 2, SHELTER_MS),
      Math.max(BOLDNESS.byOwnGame * (SPARSE_MS - this.ownFrameMs), SHELTER_MS),
    );
    return clamp(BOLDNESS.byPeer * (SPARSE_MS - intervalMs), -SHELTER_MS, mostMs);
  }

  /** How far past a pose the peer may be drawn. One long gap may be the first at a lower rate, so it counts at once. */
  private get reachMs(): number {
    if (this.points.at(-1)?.pose.course) {
      return MAX_EXTRAPOLATION_MS + clamp(Math.max(...this.gaps), HOLD_MS.looking.usual, HOLD_MS.lookingAway.usual);
    }
    return MAX_EXTRAPOLATION_MS + Math.max(this.intervalMs, Math.min(this.gaps.at(-1)!, MAX_GAP_MS)) / 2;
  }
}

function after(point: Point, ms: number, liftNow: LiftNow): Sample {
  const { pose } = point;
  const known = originOf(point, liftNow);
  const { origin, velocity } = guess(pose, ms);
  const { pitch, yaw, movementDir, posture } = pose;
  return { origin: add(known, subtract(origin, pose.origin)), known, velocity, pitch, yaw, movementDir, posture };
}

/** The guess holds until the frame in which it failed, or a pose would have come sooner. From there a line leads to the next. */
function between(from: Point, to: Point, ms: number, liftNow: LiftNow): Sample {
  const next = to.pose;
  const gapMs = next.commandTime - from.pose.commandTime;
  const guessableMs = next.course ? Math.max(0, gapMs - next.course.frameMs - next.course.heldMs) : 0;
  const guessed = after(from, Math.min(ms, guessableMs), liftNow);
  const onLine = Math.max(0, (ms - guessableMs) / (gapMs - guessableMs));
  const origin = lerp(guessed.origin, originOf(to, liftNow), onLine);
  const { movementDir, posture } = onLine > 0 ? next : from.pose;
  return {
    origin,
    known: origin,
    velocity: lerp(guessed.velocity, next.velocity, onLine),
    pitch: lerpAngle(guessed.pitch, next.pitch, ms / gapMs),
    yaw: lerpAngle(guessed.yaw, next.yaw, ms / gapMs),
    movementDir,
    posture,
  };
}

function originOf({ pose, liftOrigin }: Point, liftNow: LiftNow): Vec3 {
  const now = pose.mover === undefined ? undefined : liftNow(pose.mover);
  return now && liftOrigin ? add(pose.origin, subtract(now, liftOrigin)) : pose.origin;
}
