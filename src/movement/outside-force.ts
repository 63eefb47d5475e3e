// What the server does to a player besides running their usercmds, as far as two snapshots bear witness to it.
// No prediction enters into this, so a wrong one cannot excuse itself.

import {
  EntityFlag,
  EntityType,
  type PlayerState,
  PmFlag,
  ServerRule,
  SnapFlag,
  type Snapshot,
  Stat,
} from '../q3proto';
import type { Vec3 } from '../common';
import { Stances } from './body';
import { Impact, PERS_SPAWN_COUNT, Powerup } from './constants';
import { add, distance, length, subtract } from './vector';
import type { Box, Model, Obstacle, World } from './world';

export type OutsideForce = 'teleport' | 'knockback' | 'change of state' | 'clock' | 'mover' | 'contact';

/** A snapshot and its solid entities. */
export interface SolidSnapshot {
  readonly snapshot: Snapshot;
  readonly world: World;
}

/** Covers the truncated origins of others, and a step. */
const MARGIN = 20;

const SHORTEST_KNOCKBACK_MS = 50;
/** The widest splash, and the player's own box. */
const SPLASH_REACH = 190;
const IMPACTS: readonly number[] = Object.values(Impact);

export function outsideForce(before: SolidSnapshot, after: SolidSnapshot): OutsideForce | undefined {
  const [from, to] = [before.snapshot.ps, after.snapshot.ps];
  if (wasPlaced(before.snapshot, after.snapshot)) return 'teleport';
  if (wasHit(from, to) || mayBeHitUnseen(before.snapshot, after.snapshot)) return 'knockback';
  if (rulesChanged(from, to)) return 'change of state';
  if (to.commandTime >= before.snapshot.serverTime + ServerRule.usercmdAheadMs) return 'clock';
  if (from.commandTime <= after.snapshot.serverTime - ServerRule.usercmdBehindMs) return 'clock';

  const seconds = (after.snapshot.serverTime - before.snapshot.serverTime) / 1000;
  const reach = reachOf(from, to);
  for (const [here, there] of [
    [before.world, after.world],
    [after.world, before.world],
  ]) {
    if (here.movers.some((mover) => !standsIn(there, mover) && here.touches(mover, from.origin, reach))) return 'mover';
    if (here.obstacles.some((other) => mayMeet(other, seconds, from.origin, reach))) return 'contact';
  }
  return undefined;
}

function wasPlaced(before: Snapshot, after: Snapshot): boolean {
  return (
    ((before.ps.eFlags ^ after.ps.eFlags) & EntityFlag.TELEPORT_BIT) !== 0 ||
    ((before.snapFlags ^ after.snapFlags) & SnapFlag.SERVERCOUNT) !== 0 ||
    before.ps.persistant[PERS_SPAWN_COUNT] !== after.ps.persistant[PERS_SPAWN_COUNT] ||
    before.ps.clientNum !== after.ps.clientNum
  );
}

/** No one sign suffices: a team mate's shot pushes without hurting, and the timer starts only if none is running. */
function wasHit(from: PlayerState, to: PlayerState): boolean {
  const timerLeft = from.pm_time - (to.commandTime - from.commandTime);
  return (
    to.stats[Stat.HEALTH] < from.stats[Stat.HEALTH] ||
    to.damageEvent !== from.damageEvent ||
    to.damageCount !== from.damageCount ||
    to.damageYaw !== from.damageYaw ||
    ((to.pm_flags & PmFlag.TIME_KNOCKBACK) !== 0 && to.pm_time > timerLeft)
  );
}

/** A push that does not hurt leaves only its timer, which can run out between snapshots that are far apart. */
function mayBeHitUnseen(before: Snapshot, { serverTime, ps, entities }: Snapshot): boolean {
  if (serverTime - before.serverTime <= SHORTEST_KNOCKBACK_MS) return false;
  return entities.some(({ eType, event, pos }) => {
    const kind = eType > EntityType.EVENTS ? eType - EntityType.EVENTS : event;
    return IMPACTS.includes(kind & 0xff) && distance(pos.trBase, ps.origin) < SPLASH_REACH;
  });
}

/** A powerup came or went, a hook took hold or let go, the player died, or the admin changed a setting. */
function rulesChanged(from: PlayerState, to: PlayerState): boolean {
  return (
    from.pm_type !== to.pm_type ||
    from.speed !== to.speed ||
    from.gravity !== to.gravity ||
    from.powerups[Powerup.FLIGHT] !== to.powerups[Powerup.FLIGHT] ||
    from.powerups[Powerup.INVULNERABILITY] !== to.powerups[Powerup.INVULNERABILITY] ||
    ((from.pm_flags ^ to.pm_flags) & (PmFlag.GRAPPLE_PULL | PmFlag.INVULEXPAND)) !== 0 ||
    distance(from.grapplePoint, to.grapplePoint) > 0
  );
}

/** A box about `from.origin` that holds the player's, wherever the way led and wherever it would have led unhindered. */
function reachOf(from: PlayerState, to: PlayerState): Box {
  const unhindered = (length(from.velocity) * (to.commandTime - from.commandTime)) / 1000;
  return grow(Stances.standing, Math.max(distance(from.origin, to.origin), unhindered) + MARGIN);
}

const grow = ({ mins, maxs }: Box, by: number): Box => ({
  mins: subtract(mins, [by, by, by]),
  maxs: add(maxs, [by, by, by]),
});

function standsIn(world: World, { entity, origin, angles }: Model): boolean {
  const same = world.movers.find((mover) => mover.entity.number === entity.number);
  return same !== undefined && distance(same.origin, origin) === 0 && distance(same.angles, angles) === 0;
}

function mayMeet(other: Obstacle, seconds: number, origin: Vec3, reach: Box): boolean {
  // Each snapshot answers for the half of the interval that is nearer to it.
  const { mins, maxs } = grow(other, (length(other.entity.pos.trDelta) * seconds) / 2);
  const offset = subtract(other.origin, origin);
  return offset.every(
    (along, axis) => along + mins[axis] <= reach.maxs[axis] && along + maxs[axis] >= reach.mins[axis],
  );
}
