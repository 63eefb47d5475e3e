import { distance, type Vec3 } from '../common';
import type { Pose } from './types';

/** Poses further apart than this say nothing of the time between them. */
const MAX_GAP_MS = 120;
const SEARCH_STEP_MS = 5;

/** Where a peer said that it was at one moment. */
export interface Claim {
  /** The last pose at or before that moment. */
  readonly pose: Pose;
  readonly origin: Vec3;
  /** How far the true path may bend away from the line between two poses. */
  readonly blur: number;
}

export function advance(origin: Vec3, to: Vec3, from: Vec3, share: number): Vec3 {
  const along = (axis: number): number => origin[axis] + (to[axis] - from[axis]) * share;
  return [along(0), along(1), along(2)];
}

/** A peer's recent poses, in the order of their commandTime. */
export class Claims {
  newestAt = -Infinity;
  private poses: Pose[] = [];

  constructor(private readonly memoryMs: number) {}

  get newest(): Pose | undefined {
    return this.poses.at(-1);
  }

  /** From one pose to the next, on average. Infinite until there are two. */
  get intervalMs(): number {
    const { poses } = this;
    return poses.length < 2 ? Infinity : (poses.at(-1)!.commandTime - poses[0].commandTime) / (poses.length - 1);
  }

  /** False unless the pose is the newest. After a long silence any pose is. */
  add(pose: Pose, now: number): boolean {
    if (now - this.newestAt > this.memoryMs) this.poses = [];
    if (this.reaches(pose.commandTime)) return false;
    this.poses.push(pose);
    this.newestAt = now;
    while (this.poses[0].commandTime < pose.commandTime - this.memoryMs) this.poses.shift();
    return true;
  }

  reaches(commandTime: number): boolean {
    return (this.newest?.commandTime ?? -Infinity) >= commandTime;
  }

  /** The pose with which the peer first owned to having that snapshot or a later one. */
  firstBasedOn(serverTime: number): Pose | undefined {
    return this.poses[this.poses.findLastIndex((pose) => pose.basis.serverTime < serverTime) + 1];
  }

  /** The last snapshot before that one which the peer owned to having. */
  basisBefore(serverTime: number): Pose['basis'] | undefined {
    return this.poses.findLast((pose) => pose.basis.serverTime < serverTime)?.basis;
  }

  at(commandTime: number): Claim | undefined {
    const index = this.indexAt(commandTime);
    if (index < 0) return undefined;
    const pose = this.poses[index];
    if (pose.commandTime === commandTime) return { pose, origin: pose.origin, blur: 0 };
    const next = this.poses.at(index + 1);
    if (next?.teleportBit !== pose.teleportBit) return undefined;
    const gap = next.commandTime - pose.commandTime;
    if (gap > MAX_GAP_MS) return undefined;
    const origin = advance(pose.origin, next.origin, pose.origin, (commandTime - pose.commandTime) / gap);
    return { pose, origin, blur: (distance(pose.velocity, next.velocity) * gap) / 4000 };
  }

  /** How near the track comes to a point within `slack` of a moment. The search ends at `enough`, or at a gap with 0. */
  missBy(point: Vec3, commandTime: number, slack: number, enough: number): number {
    const missAt = (time: number): number => {
      const claim = this.at(time);
      return claim ? distance(claim.origin, point) - claim.blur : 0;
    };
    let least = missAt(commandTime);
    for (let shift = SEARCH_STEP_MS; shift <= slack && least > enough; shift += SEARCH_STEP_MS) {
      least = Math.min(least, missAt(commandTime - shift), missAt(commandTime + shift));
    }
    return least;
  }

  /** The distance by which new snapshots moved the track, beyond what its velocity accounts for. */
  jumps(from: number, to: number): number {
    let total = 0;
    for (let i = this.indexAt(from) + 1, last = this.indexAt(to); i <= last; i++) {
      const [before, after] = [this.poses[i - 1], this.poses[i]];
      if (before.basis.serverTime === after.basis.serverTime) continue;
      const seconds = (after.commandTime - before.commandTime) / 1000;
      total += distance(after.origin, advance(before.origin, before.velocity, [0, 0, 0], seconds));
    }
    return total;
  }

  private indexAt(commandTime: number): number {
    return this.poses.findLastIndex((pose) => pose.commandTime <= commandTime);
  }
}
