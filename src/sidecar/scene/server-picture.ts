import { clamp, lerp, lerpAngle, travel, type Vec3 } from '../../common';
import {
  copyEntity,
  type EntityState,
  evaluateTrajectory,
  Limit,
  type Snapshot,
  type Trajectory,
  TrType,
} from '../../q3proto';
import { entityOf, isPlayer, teleportBitOf } from '../snapshots';

/** The two real snapshots around the time being drawn. */
export interface Between {
  readonly world: Snapshot;
  readonly next: Snapshot | undefined;
  /** How far to go on when there is nothing to go towards. */
  readonly maxExtrapolationMs: number;
  /** The player has `cg_smoothClients` on, under which baseq3 first moves each player on to its snapshot's time. */
  readonly smoothClients: boolean;
}

/** The game blends these between snapshots. All others run on absolute time and need only copying. */
export const isInterpolated = (entity: EntityState): boolean =>
  entity.pos.trType === TrType.INTERPOLATE || (entity.pos.trType === TrType.LINEAR_STOP && isPlayer(entity));

/** The entity of `world` where the plain game would draw it at `time`. */
export function asPlainGameDraws(entity: EntityState, time: number, between: Between): EntityState {
  const { world, next, smoothClients } = between;
  const originAt = ({ pos }: EntityState, { serverTime }: Snapshot): Vec3 =>
    smoothClients ? evaluateTrajectory(pos, serverTime) : pos.trBase;
  const from = originAt(entity, world);
  const elapsed = time - world.serverTime;
  const target = next && entityOf(next, entity.number);
  const drawn = copyEntity(entity);

  if (!next || !target || teleportBitOf(target) !== teleportBitOf(entity) || next.serverTime <= world.serverTime) {
    const ms = entity.number < Limit.clients ? clamp(elapsed, 0, between.maxExtrapolationMs) : 0;
    drawn.pos = pinned(entity.pos, travel(from, entity.pos.trDelta, ms));
    return drawn;
  }

  const share = clamp(elapsed / (next.serverTime - world.serverTime), 0, 1);
  const a = evaluateTrajectory(entity.apos, world.serverTime);
  const b = evaluateTrajectory(target.apos, next.serverTime);
  const angle = (axis: number): number => lerpAngle(a[axis], b[axis], share);
  drawn.pos = pinned(entity.pos, lerp(from, originAt(target, next), share), (share > 0 ? target : entity).pos.trDelta);
  drawn.apos = pinned(entity.apos, [angle(0), angle(1), angle(2)]);
  return drawn;
}

/** A trajectory that every game draws at exactly `trBase`. */
export function pinned(trajectory: Trajectory, trBase: Vec3, trDelta = trajectory.trDelta): Trajectory {
  return { trType: TrType.INTERPOLATE, trTime: trajectory.trTime, trDuration: trajectory.trDuration, trBase, trDelta };
}
