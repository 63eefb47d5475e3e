// What a snapshot to the game may and may not change of a real one.

import type { Vec3 } from '../common';
import {
  EntityFlag,
  type EntityState,
  EntityType,
  Limit,
  type Snapshot,
  Stat,
  type Trajectory,
  TrType,
} from '../q3proto';

const RAIL_TRAIL = EntityType.EVENTS + 53;
const NONE: readonly string[] = [];
const BLENDED = ['pos', 'apos'];
const OF_A_PEER = [...BLENDED, 'angles2', 'solid', 'legsAnim'];
const THE_SERVERS_ALONE = [
  ...(['clientNum', 'pm_type', 'gravity', 'speed', 'persistant', 'powerups', 'loopSound', 'externalEvent'] as const),
  ...(['externalEventParm', 'damageEvent', 'damageYaw', 'damagePitch', 'damageCount'] as const),
];
/** A standing player's, and a ducked one's. */
const BOXES = [0x40180f, 0x30180f];
/** The animations of movement. */
const movesLegs = ({ legsAnim }: EntityState): boolean => /^(1[3-9]|2[0-3]|3[23])$/.test(String(legsAnim & 0x7f));

/** Deep equality of decoded values, several times faster than Node's. */
export function same(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object') return Object.is(a, b);
  if (!Array.isArray(a)) return firstDifference(a!, b!) === undefined;
  for (let i = 0; i < a.length; i++) if (!same(a[i], (b as unknown[])[i])) return false;
  return true;
}

/** Looks at every field but the `free` ones, so that one which nobody thought of is checked too. */
function firstDifference<T extends object>(real: T, shown: T, free = NONE): string | undefined {
  for (const field in real) {
    const expected = real[field];
    const found = shown[field];
    if (expected !== found && !free.includes(field) && !same(expected, found)) return field;
  }
  return undefined;
}

const isFinite = (v: Vec3): boolean => Number.isFinite(v[0] + v[1] + v[2]);
const isSound = ({ trType, trBase, trDelta }: Trajectory): boolean =>
  trType <= TrType.GRAVITY && isFinite(trBase) && isFinite(trDelta);
const isPlaced = ({ pos, apos }: EntityState): boolean => isSound(pos) && isSound(apos);

/** Each of the three functions below names the first field that differs and must not. */
export function entityDifference(real: EntityState, shown: EntityState): string | undefined {
  // A trail may start where its shooter is drawn.
  if (real.eType === RAIL_TRAIL) return isFinite(shown.origin2) ? firstDifference(real, shown, ['origin2']) : 'origin2';
  const isPlayer = real.number < Limit.clients && real.eType === EntityType.PLAYER;
  // Whatever the game would blend between real snapshots has to be blended for it. The rest runs on absolute time.
  const isBlended = isPlayer || real.pos.trType === TrType.INTERPOLATE;
  if (!isBlended && real.eType !== EntityType.MISSILE) return firstDifference(real, shown);
  if (!isPlaced(shown) && isPlaced(real)) return 'pos';
  if (!isBlended) {
    // A missile may start where its shooter is drawn.
    return firstDifference(real.pos, shown.pos, ['trBase']) ? 'pos' : firstDifference(real, shown, ['pos']);
  }
  if (!isPlayer || real.eFlags & EntityFlag.DEAD) return firstDifference(real, shown, BLENDED);
  const changesStance = BOXES.includes(real.solid) && BOXES.includes(shown.solid);
  if (shown.solid !== real.solid && shown.solid !== 0 && !changesStance) return 'solid';
  if (shown.legsAnim !== real.legsAnim && !(movesLegs(real) && movesLegs(shown))) return 'legsAnim';
  if (shown.angles2[0] !== real.angles2[0] || shown.angles2[2] !== real.angles2[2]) return 'angles2';
  return firstDifference(real, shown, OF_A_PEER);
}

export function headerDifference(real: Snapshot, shown: Snapshot): string | undefined {
  if (real.snapFlags !== shown.snapFlags) return 'snapFlags';
  return Buffer.compare(real.areamask, shown.areamask) === 0 ? undefined : 'areamask';
}

export function playerstateDifference(real: Snapshot, shown: Snapshot): string | undefined {
  const placed = same(real.ps.origin, shown.ps.origin) || (ridesLift(real) && isFinite(shown.ps.origin));
  return placed ? firstDifference(real.ps, shown.ps, ['origin']) : 'origin';
}

/** For a game that records, the player may have been moved on, with all that usercmds change. */
export function movedOnDifference(real: Snapshot, shown: Snapshot): string | undefined {
  const movedOnMs = shown.ps.commandTime - real.ps.commandTime;
  if (movedOnMs <= 0) return playerstateDifference(real, shown);
  if (!isFinite(shown.ps.origin)) return 'origin';
  if (real.ps.stats[Stat.HEALTH] !== shown.ps.stats[Stat.HEALTH]) return 'stats';
  if ((real.ps.eFlags ^ shown.ps.eFlags) & EntityFlag.TELEPORT_BIT) return 'eFlags';
  return THE_SERVERS_ALONE.find((field) => !same(real.ps[field], shown.ps[field]));
}

const ridesLift = ({ ps, entities }: Snapshot): boolean =>
  entities.some(({ number, eType }) => number === ps.groundEntityNum && eType === EntityType.MOVER);
