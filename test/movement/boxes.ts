// Made-up surroundings: a map of axis-aligned boxes, and a player in it.

import { type Collision, Contents, type Trace, traceBox } from '../../src/bsp';
import type { Physics } from '../../src/movement';
import {
  EMPTY_ENTITY,
  EMPTY_PLAYERSTATE,
  EMPTY_USERCMD,
  ENTITYNUM_WORLD,
  type EntityState,
  EntityType,
  type Gamestate,
  type PlayerState,
  type Snapshot,
  SOLID_BMODEL,
  type Usercmd,
} from '../../src/q3proto';
import type { Vec3 } from '../../src/common';

export interface Block {
  mins: Vec3;
  maxs: Vec3;
  contents?: number;
  surfaceFlags?: number;
}

export const FLOOR: Block = { mins: [-8192, -8192, -64], maxs: [8192, 8192, 0] };
/** The height of the origin of a player who stands on FLOOR. */
export const STANDING = 24.125;

export const BASEQ3: Physics = {
  snapVelocity: true,
  fixedMs: undefined,
  directAcceleration: false,
  synchronous: false,
};
export const OPENARENA: Physics = { ...BASEQ3, snapVelocity: false };

/** The first list is the world, and the others are inline models. */
export function mapOf(...models: Block[][]): Collision {
  const sweep = (model: number, origin: Vec3, start: Vec3, end: Vec3, mins: Vec3, maxs: Vec3, mask: number): Trace => {
    let nearest: Trace = {
      fraction: 1,
      endpos: end,
      normal: [0, 0, 0],
      surfaceFlags: 0,
      contents: 0,
      startsolid: false,
      allsolid: false,
    };
    for (const { contents = Contents.SOLID, surfaceFlags = 0, ...bounds } of models[model] ?? []) {
      if (!(contents & mask)) continue;
      const trace = traceBox({ ...bounds, origin }, start, end, mins, maxs);
      if (trace.allsolid || trace.fraction < nearest.fraction) nearest = { ...trace, contents, surfaceFlags };
    }
    return nearest;
  };
  const contentsAt = (model: number, origin: Vec3, point: Vec3): number =>
    (models[model] ?? [])
      .filter(({ mins, maxs }) => point.every((at, i) => at - origin[i] >= mins[i] && at - origin[i] <= maxs[i]))
      .reduce((all, { contents = Contents.SOLID }) => all | contents, 0);
  return {
    modelCount: models.length,
    trace: (...rest) => sweep(0, [0, 0, 0], ...rest),
    traceModel: (model, at, ...rest) => sweep(model, at.origin, ...rest),
    pointContents: (point) => contentsAt(0, [0, 0, 0], point),
    modelContents: (model, at, point) => contentsAt(model, at.origin, point),
  };
}

export const withElement = (array: readonly number[], index: number, value: number): number[] =>
  array.map((old, i) => (i === index ? value : old));

export const player = (changes: Partial<PlayerState> = {}): PlayerState => ({
  ...EMPTY_PLAYERSTATE,
  origin: [0, 0, STANDING],
  gravity: 800,
  speed: 320,
  viewheight: 26,
  groundEntityNum: ENTITYNUM_WORLD,
  stats: withElement(EMPTY_PLAYERSTATE.stats, 0, 100),
  ...changes,
});

export const usercmd = (serverTime: number, keys: Partial<Usercmd> = {}): Usercmd => ({
  ...EMPTY_USERCMD,
  serverTime,
  ...keys,
});

export const modelEntity = (eType: number, changes: Partial<EntityState> = {}): EntityState => ({
  ...EMPTY_ENTITY,
  number: 100,
  eType,
  solid: SOLID_BMODEL,
  modelindex: 1,
  ...changes,
});

export const otherPlayer = (origin: Vec3): EntityState => ({
  ...EMPTY_ENTITY,
  number: 1,
  clientNum: 1,
  eType: EntityType.PLAYER,
  solid: 0x40180f,
  pos: { ...EMPTY_ENTITY.pos, trType: 1, trBase: origin },
});

export const snapshotOf = (serverTime: number, ps: PlayerState, entities: EntityState[] = []): Snapshot => ({
  serverTime,
  snapFlags: 0,
  areamask: new Uint8Array(),
  ps,
  entities,
});

export const gamestateWith = (systeminfo: string): Gamestate => ({
  serverCommandSequence: 0,
  configstrings: new Map([[1, systeminfo]]),
  baselines: new Map(),
  clientNum: 0,
  checksumFeed: 0,
});
