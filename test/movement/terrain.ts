// One of OpenArena's maps, and places in it from which a player soon meets each kind of ground.

import {
  type Bounds,
  type Collision,
  Contents,
  Format,
  GameFiles,
  type GameMap,
  MapLimit,
  parseMap,
  type Trace,
} from '../../src/bsp';
import { lookAt } from '../../src/player';
import type { Random, Vec3 } from '../../src/common';

export const FEATURES = ['water', 'patches', 'stairs', 'pads'] as const;
export type Feature = (typeof FEATURES)[number];

export interface Terrain {
  readonly map: GameMap;
  /** Another version of the map. Where a move ends elsewhere in it, the move has met a patch. */
  readonly withoutPatches: Collision;
}

const SURFACE_TYPE_OFFSET = 8;

export async function loadTerrain(name: string): Promise<Terrain> {
  const request = { name, game: '', baseGame: 'baseoa', paks: [], referencedPaks: [], referencedPakNames: [] };
  const files = new GameFiles(['/usr/lib/openarena']);
  const { map } = await files.loadMap(request);
  const { bytes } = (await files.read(`maps/${name}.bsp`, request, MapLimit.fileBytes))!;
  const { offset, length } = Format.header.decode(bytes).lumps[Format.lumpNames.indexOf('surfaces')];
  for (let at = offset; at < offset + length; at += Format.lumps.surfaces.span) {
    bytes.writeInt32LE(Format.SurfaceType.PLANAR, at + SURFACE_TYPE_OFFSET);
  }
  return { map, withoutPatches: parseMap(bytes).collision };
}

const sweep = (collision: Collision, from: Vec3, to: Vec3): Trace =>
  collision.trace(from, to, [-16, -16, -24], [16, 16, 34], Contents.SOLID | Contents.PLAYERCLIP);

const shift = ([x, y, z]: Vec3, dx: number, dy: number, dz: number): Vec3 => [x + dx, y + dy, z + dz];

/** Another version of a map, whose every floor is a little lower. */
export function lowered(collision: Collision, by: number): Collision {
  const lift = (point: Vec3): Vec3 => shift(point, 0, 0, by);
  return {
    modelCount: collision.modelCount,
    trace: (start, end, ...rest) => {
      const trace = collision.trace(lift(start), lift(end), ...rest);
      return { ...trace, endpos: shift(trace.endpos, 0, 0, -by) };
    },
    pointContents: (point) => collision.pointContents(lift(point)),
    traceModel: (...args) => collision.traceModel(...args),
    modelContents: (...args) => collision.modelContents(...args),
  };
}

/** The arguments of a `setviewpos`, which also throws the player forwards. */
export function placeBy(feature: Feature, { map, withoutPatches }: Terrain, random: Random): string {
  const { collision } = map;
  const pads = map.entities.filter((entity) => entity.classname === 'trigger_push');
  const within = ({ mins, maxs }: Bounds): Vec3 => [
    random.between(mins[0], maxs[0]),
    random.between(mins[1], maxs[1]),
    random.between(mins[2], maxs[2]),
  ];
  const floorUnder = (point: Vec3): Trace => sweep(collision, point, shift(point, 0, 0, -256));

  for (let tries = 0; tries < 1e6; tries++) {
    const goal = within(map.modelBounds[feature === 'pads' ? Number(random.pick(pads).model!.slice(1)) : 0]);
    const heading = random.between(0, 2 * Math.PI);
    // A pad must be met well after the teleport, so the player is thrown at it through the air.
    const [back, up] = feature === 'pads' ? [130, 72] : [48, 32];
    const above = shift(goal, -back * Math.cos(heading), -back * Math.sin(heading), up);
    if (map.visibility.clusterAt(above) < 0) continue;
    const floor = floorUnder(above);
    if (floor.startsolid || floor.fraction === 1) continue;

    const start = feature === 'water' || feature === 'pads' ? above : floor.endpos;
    const ahead: Vec3 = [goal[0], goal[1], start[2]];
    const step = (): Trace => floorUnder(shift(ahead, 0, 0, 19));
    const meets = {
      water: () => (collision.pointContents(start) & Contents.WATER) !== 0,
      patches: () => sweep(collision, start, ahead).fraction < sweep(withoutPatches, start, ahead).fraction,
      stairs: () => floor.normal[2] === 1 && step().normal[2] === 1 && step().endpos[2] > start[2] + 4,
      pads: () => sweep(collision, start, shift(goal, 0, 0, 26)).fraction === 1,
    };
    if (meets[feature]()) return [...start, lookAt(start, ahead).yaw].map((value) => value.toFixed(1)).join(' ');
  }
  throw new Error(`The map has no ${feature}.`);
}
