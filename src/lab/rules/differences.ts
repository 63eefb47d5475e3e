// What a snapshot to the game may and may not change of a real one.

import {
  EMPTY_ENTITY,
  EMPTY_PLAYERSTATE,
  EntityFlag,
  type EntityState,
  EntityType,
  Limit,
  type Snapshot,
  TrType,
} from '../../q3proto';

/** Every field but the named ones, so that a field nobody thought of is checked too. */
const fieldsBut = <T extends object>(example: T, ...free: (keyof T)[]): (keyof T)[] =>
  (Object.keys(example) as (keyof T)[]).filter((field) => !free.includes(field));

const ENTITY_FIELDS = fieldsBut(EMPTY_ENTITY);
const MISSILE_FIELDS = fieldsBut(EMPTY_ENTITY, 'pos');
const BLENDED_ENTITY_FIELDS = fieldsBut(EMPTY_ENTITY, 'pos', 'apos');
const PEER_FIELDS = fieldsBut(EMPTY_ENTITY, 'pos', 'apos', 'angles2', 'solid');
const PLAYERSTATE_FIELDS = fieldsBut(EMPTY_PLAYERSTATE, 'origin');

/** Deep equality of decoded values, several times faster than Node's. */
export function same(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' || typeof b !== 'object') return Object.is(a, b);
  if (Array.isArray(a)) return a.every((value, i) => same(value, (b as unknown[])[i]));
  for (const key in a) if (!same(a[key as keyof object], b![key as keyof object])) return false;
  return true;
}

const firstDifference = <T>(real: T, shown: T, fields: readonly (keyof T)[]): keyof T | undefined =>
  fields.find((field) => real[field] !== shown[field] && !same(real[field], shown[field]));

const isPlaced = ({ pos, apos }: EntityState): boolean =>
  [pos, apos].every(
    ({ trType, trBase, trDelta }) =>
      trType <= TrType.GRAVITY && trBase.every(Number.isFinite) && trDelta.every(Number.isFinite),
  );

/** Each of the three functions below names the first field that differs and must not. */
export function entityDifference(real: EntityState, shown: EntityState): string | undefined {
  const isPlayer = real.number < Limit.clients && real.eType === EntityType.PLAYER;
  // Whatever the game would blend between real snapshots has to be blended for it. The rest runs on absolute time.
  const isBlended = isPlayer || real.pos.trType === TrType.INTERPOLATE;
  if (!isBlended && real.eType !== EntityType.MISSILE) return firstDifference(real, shown, ENTITY_FIELDS);
  if (!isPlaced(shown) && isPlaced(real)) return 'pos';
  if (!isBlended) {
    // A missile may start where its shooter is drawn.
    const sameFlight = same(real.pos, { ...shown.pos, trBase: real.pos.trBase });
    return sameFlight ? firstDifference(real, shown, MISSILE_FIELDS) : 'pos';
  }
  if (!isPlayer || real.eFlags & EntityFlag.DEAD) return firstDifference(real, shown, BLENDED_ENTITY_FIELDS);
  if (shown.solid !== real.solid && shown.solid !== 0) return 'solid';
  if (shown.angles2[0] !== real.angles2[0] || shown.angles2[2] !== real.angles2[2]) return 'angles2';
  return firstDifference(real, shown, PEER_FIELDS);
}

export function headerDifference(real: Snapshot, shown: Snapshot): string | undefined {
  if (real.snapFlags !== shown.snapFlags) return 'snapFlags';
  return Buffer.compare(real.areamask, shown.areamask) === 0 ? undefined : 'areamask';
}

export function playerstateDifference(real: Snapshot, shown: Snapshot): string | undefined {
  const placed = same(real.ps.origin, shown.ps.origin) || (ridesLift(real) && shown.ps.origin.every(Number.isFinite));
  return placed ? firstDifference(real.ps, shown.ps, PLAYERSTATE_FIELDS) : 'origin';
}

const ridesLift = ({ ps, entities }: Snapshot): boolean =>
  entities.some(({ number, eType }) => number === ps.groundEntityNum && eType === EntityType.MOVER);
