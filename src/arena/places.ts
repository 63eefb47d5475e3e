import type { Vec3 } from '../common';
import { standingOn, tilesOf, TILE_SIZE } from './layout';

export const ARENA_NAME = 'q3mesh_arena';

/** Yaw is in degrees: 0 faces east (+x) and 90 north (+y). */
interface Stance {
  readonly origin: Vec3;
  readonly yaw: number;
}

/** From the middle of a corner tile, so that an idle player blocks no route. */
const INTO_CORNER = 64;

const firstOf = (kind: string): Vec3 => standingOn(tilesOf(kind)[0]);

/** The middles of a room's south-west and north-east tiles. */
function extremesOf(kind: string): [Vec3, Vec3] {
  const tiles = tilesOf(kind);
  return [standingOn(tiles[0]), standingOn(tiles[tiles.length - 1])];
}

function centreOf(kind: string): Vec3 {
  const [[west, south, z], [east, north]] = extremesOf(kind);
  return [(west + east) / 2, (south + north) / 2, z];
}

function cornersOf(kind: string): Stance[] {
  const [[west, south, z], [east, north]] = extremesOf(kind);
  return [
    { origin: [west - INTO_CORNER, south - INTO_CORNER, z], yaw: 45 },
    { origin: [east + INTO_CORNER, south - INTO_CORNER, z], yaw: 135 },
    { origin: [east + INTO_CORNER, north + INTO_CORNER, z], yaw: 225 },
    { origin: [west - INTO_CORNER, north + INTO_CORNER, z], yaw: 315 },
  ];
}

const shifted = ([x, y, z]: Vec3, dx: number, dy: number): Vec3 => [x + dx, y + dy, z];

/** Each place is the origin of a player who stands there. */
export const Arena = {
  /** Hall, north, far and east form a ring, in that order. The yard is a dead end off the far room. */
  rooms: {
    hall: centreOf('H'),
    north: centreOf('N'),
    far: centreOf('F'),
    east: centreOf('E'),
    yard: shifted(firstOf('J'), -TILE_SIZE, 0),
  },
  /** Face to face in the hall, 400 units apart, with over 400 units of level floor to either side. */
  duel: [
    { origin: shifted(centreOf('H'), 0, -200), yaw: 90 },
    { origin: shifted(centreOf('H'), 0, 200), yaw: 270 },
  ] satisfies Stance[],
  spawns: ['H', 'N', 'F', 'E'].flatMap(cornersOf),

  /** At its lowest. It rises by 128 to the ledge and returns, every 4 seconds. */
  lift: firstOf('L'),
  /** Throws a player east, onto the ledge. */
  jumpPad: firstOf('J'),
  ledge: firstOf('^'),
  teleporter: firstOf('T'),
  teleporterExit: { origin: shifted(centreOf('E'), TILE_SIZE, TILE_SIZE / 2), yaw: 270 } satisfies Stance,
  step: firstOf('s'),
  /** On its bottom, under water. */
  pool: firstOf('~'),
  /** On the floor under a curved patch, which rises 32 above it. */
  mound: firstOf('o'),
  rocketLauncher: firstOf('R'),
  railgun: firstOf('G'),
} as const;
