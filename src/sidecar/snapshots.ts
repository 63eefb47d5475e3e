import type { Vec3 } from '../common';
import {
  EntityFlag,
  type EntityState,
  EntityType,
  evaluateTrajectory,
  Limit,
  PmFlag,
  PmType,
  type PlayerState,
  SnapFlag,
  type Snapshot,
} from '../q3proto';

export const isActive = (snapshot: Snapshot): boolean => !(snapshot.snapFlags & SnapFlag.NOT_ACTIVE);

/** Corpses are players too, but have higher numbers. */
export const isPlayer = (entity: EntityState): boolean =>
  entity.number < Limit.clients && entity.eType === EntityType.PLAYER;

export const isLivingPlayer = (entity: EntityState): boolean => isPlayer(entity) && !(entity.eFlags & EntityFlag.DEAD);

/** Nothing is left to draw, but the player still looks on from there. */
export const isGibbedPlayer = ({ number, eType, eFlags }: EntityState): boolean =>
  number < Limit.clients && eType === EntityType.INVISIBLE && (eFlags & EntityFlag.DEAD) !== 0;

export const teleportBitOf = (state: { readonly eFlags: number }): boolean =>
  (state.eFlags & EntityFlag.TELEPORT_BIT) !== 0;

/** In the match, alive or dead, and seeing it through their own eyes. */
export const isPlaying = (ps: PlayerState): boolean =>
  !(ps.pm_flags & PmFlag.FOLLOW) && (ps.pm_type === PmType.NORMAL || ps.pm_type === PmType.DEAD);

export const eyeOf = (ps: PlayerState): Vec3 => [ps.origin[0], ps.origin[1], ps.origin[2] + ps.viewheight];

export const entityOf = (snapshot: Snapshot, number: number): EntityState | undefined =>
  snapshot.entities.find((entity) => entity.number === number);

export function withEntities(snapshot: Snapshot, entities: readonly EntityState[]): Snapshot {
  const { serverTime, snapFlags, areamask, ps } = snapshot;
  return { serverTime, snapFlags, areamask, ps, entities };
}

/** Where the lift with that entity number is at `time`, by what the snapshot knows. Undefined if it is no lift. */
export function liftOrigin(snapshot: Snapshot, number: number, time: number): Vec3 | undefined {
  const entity = number < Limit.clients ? undefined : entityOf(snapshot, number);
  return entity?.eType === EntityType.MOVER ? evaluateTrajectory(entity.pos, time) : undefined;
}

/** The view moves on from one to the other: no teleport, no restart, the same player. */
export function isContinuous(from: Snapshot, to: Snapshot): boolean {
  return (
    from.ps.clientNum === to.ps.clientNum &&
    teleportBitOf(from.ps) === teleportBitOf(to.ps) &&
    !((from.snapFlags ^ to.snapFlags) & SnapFlag.SERVERCOUNT)
  );
}
