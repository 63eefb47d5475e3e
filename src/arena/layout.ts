import type { Vec3 } from '../common';
import type { Bounds } from '../bsp';

/**
 * North is up. Every corridor bends twice, so no room sees another.
 *
 *     H N F E Y  hall, north room, far room, east room, yard      .  corridor     #  wall
 *     L lift     J jump pad     T teleporter     ^ ledge     s step     ~ pool     o curved mound
 *     R rocket launcher         G railgun
 */
const ROWS = [
  '#####################',
  '#NNN..###FFF#########',
  '#NNN#.###FFF..#RYL^^#',
  '#NNN#....FFF#.#sYYY^#',
  '#.#########.#..YYYJ^#',
  '#...#####...###YYYYo#',
  '###.#####.#####T~~YG#',
  '#HHHHH###EEE#########',
  '#HHHHH..#EEE#########',
  '#HHHHH#.#EEE#########',
  '#HHHHH#..EEE#########',
  '#HHHHH###############',
  '#####################',
];

export const TILE_SIZE = 192;
export const CEILING = 384;
export const WATER_LEVEL = -8;
const FLOOR_HEIGHTS: Readonly<Record<string, number>> = { '^': 128, s: 16, '~': -96 };

/** The middle of the hall is the world's origin. */
const ORIGIN_TILE = 3;
/** A player's origin is this far above the floor. */
const STANDING = 24;

/** One square of the plan: x counts east and y north. */
export interface Tile {
  readonly x: number;
  readonly y: number;
  readonly kind: string;
  readonly floor: number;
}

export const WIDTH = ROWS[0].length;
export const DEPTH = ROWS.length;

const GRID = ROWS.toReversed().map((row, y) =>
  [...row].map((kind, x): Tile | undefined =>
    kind === '#' ? undefined : { x, y, kind, floor: FLOOR_HEIGHTS[kind] ?? 0 },
  ),
);

/** Each is one cluster, numbered in this order. */
export const TILES = GRID.flat().filter((tile) => tile !== undefined);

/** Undefined for a wall. */
export const tileAt = (x: number, y: number): Tile | undefined => GRID[y]?.[x];
export const tilesOf = (kind: string): Tile[] => TILES.filter((tile) => tile.kind === kind);

/** The world coordinate at which a row or column of tiles begins. */
export const edgeOf = (index: number): number => (index - ORIGIN_TILE - 0.5) * TILE_SIZE;

export const tileUnder = ([x, y]: Vec3): Tile | undefined =>
  tileAt(Math.floor((x - edgeOf(0)) / TILE_SIZE), Math.floor((y - edgeOf(0)) / TILE_SIZE));

/** The origin of a player who stands in the middle of a tile. */
export const standingOn = ({ x, y, floor }: Tile): Vec3 => [edgeOf(x + 0.5), edgeOf(y + 0.5), floor + STANDING];

export const boxOver = ({ x, y }: Tile, bottom: number, top: number, inset = 0): Bounds => ({
  mins: [edgeOf(x) + inset, edgeOf(y) + inset, bottom],
  maxs: [edgeOf(x + 1) - inset, edgeOf(y + 1) - inset, top],
});

export const COMPASS = [
  [1, 0],
  [0, 1],
  [-1, 0],
  [0, -1],
] as const;
