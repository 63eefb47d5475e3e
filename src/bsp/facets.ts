import type { Grid } from './patch-grid';
import { likeness, PlanePool } from './plane-pool';
import { hugeSquare, keepBehind, ON_PLANE, WORLD_EXTENT } from './polygon';
import type { Steps } from './steps';
import type { Vec3 } from '../common';
import type { Bounds } from './types';
import { add, cross, dot, length, scale, subtract, unit } from './float32';
import { AXIAL_NORMALS, boundsOf, heightAbove, type Plane, reversed } from './geometry';

/** A flat piece of a patch, as a hull without thickness: its surface, borders, bevels and last its back. */
export interface Facet {
  readonly planes: readonly Plane[];
  readonly bounds: Bounds;
}

type MaybePlane = Plane | undefined;

interface Outline {
  readonly surface: MaybePlane;
  readonly corners: readonly Vec3[];
  readonly borders: readonly MaybePlane[];
}

/** Of a cell ABCD, the planes of the triangles ABC and CDA. */
type Halves = readonly [MaybePlane, MaybePlane];

/** The order of work matters here: it decides which planes the pool merges. */
export function* facetsOf(grid: Grid): Steps<Facet[]> {
  const pool = new PlanePool();
  const halves: Halves[][] = grid.points.slice(1).map(() => []);
  for (const [i, j] of cellsOf(grid)) {
    const [a, b, c, d] = cornersOf(grid, i, j);
    halves[i][j] = [pool.through(a, b, c), pool.through(c, d, a)];
    yield;
  }

  const facets: Facet[] = [];
  for (const [i, j] of cellsOf(grid)) {
    for (const outline of outlinesOf(grid, halves, i, j, pool)) {
      const facet = yield* bevelled(outline, pool);
      if (facet) facets.push(facet);
      yield;
    }
  }
  return facets;
}

function* cellsOf({ points }: Grid): Generator<[number, number]> {
  for (let i = 0; i < points.length - 1; i++) for (let j = 0; j < points[i].length - 1; j++) yield [i, j];
}

const cornersOf = ({ points }: Grid, i: number, j: number): Vec3[] => [
  points[i][j],
  points[i + 1][j],
  points[i + 1][j + 1],
  points[i][j + 1],
];

/** One quadrilateral if the cell is flat, else two triangles. */
function* outlinesOf(grid: Grid, halves: Halves[][], i: number, j: number, pool: PlanePool): Generator<Outline> {
  const [a, b, c, d] = cornersOf(grid, i, j);
  const [abc, cda] = halves[i][j];

  const neighbour = (di: number, dj: number): Halves | undefined => {
    const column = halves[wrapped(i + di, halves.length, grid.closedI)] as Halves[] | undefined;
    return column?.[wrapped(j + dj, column.length, grid.closedJ)];
  };
  const upright = (p: Vec3, q: Vec3, foot: Vec3, own: MaybePlane): MaybePlane => {
    const surface = own ?? abc ?? cda;
    return surface && pool.through(p, q, add(foot, scale(surface.normal, 4)));
  };
  // Where the patch bends, the next triangle's own plane makes a border that leaves no gap.
  const border = (beyond: MaybePlane, own: MaybePlane, p: Vec3, q: Vec3, foot: Vec3): MaybePlane =>
    beyond && beyond !== own ? beyond : upright(p, q, foot, own);

  const ab = border(neighbour(0, -1)?.[1], abc, a, b, a);
  const cd = border(neighbour(0, 1)?.[0], cda, c, d, d);
  const da = border(neighbour(-1, 0)?.[0], cda, d, a, a);
  const bc = border(neighbour(1, 0)?.[1], abc, b, c, b);

  if (abc === cda) {
    yield { surface: abc, corners: [a, b, c, d], borders: [ab, bc, cd, da] };
  } else {
    yield { surface: abc, corners: [a, b, c], borders: [ab, bc, cda ?? cd ?? upright(c, a, c, abc)] };
    yield { surface: cda, corners: [c, d, a], borders: [cd, da, abc ?? ab ?? upright(a, c, a, cda)] };
  }
}

const wrapped = (index: number, count: number, closed: boolean): number => (closed ? (index + count) % count : index);

/** Undefined for an outline that encloses nothing, or is not closed. */
function* bevelled({ surface, corners, borders }: Outline, pool: PlanePool): Steps<Facet | undefined> {
  const outward = borders.map((border) => border && facingAway(border, corners));
  if (!surface || !outward.every((border) => border !== undefined)) return undefined;
  const polygon = outward.reduce(keepBehind, hugeSquare(surface));
  const bounds = boundsOf(polygon);
  if (polygon.length === 0 || !fitsInWorld(bounds)) return undefined;

  const planes = [surface, ...outward];
  for (const bevel of bevelsOf(polygon, bounds)) {
    if (!planes.some((plane) => likeness(plane, bevel) !== 0)) planes.push(pool.like(bevel));
    yield;
  }
  return { planes: [...planes, reversed(surface)], bounds };
}

function facingAway(border: Plane, corners: readonly Vec3[]): MaybePlane {
  const heights = corners.map((corner) => heightAbove(border, corner));
  if (heights.some((height) => height < -ON_PLANE)) return border;
  return heights.some((height) => height > ON_PLANE) ? reversed(border) : undefined;
}

const fitsInWorld = ({ mins, maxs }: Bounds): boolean =>
  mins.every((min, axis) => maxs[axis] - min <= WORLD_EXTENT && min < WORLD_EXTENT && maxs[axis] > -WORLD_EXTENT);

/** Planes moved out by a box's size overshoot at sharp corners. Bevels cut the overshoot off. */
function* bevelsOf(polygon: readonly Vec3[], { mins, maxs }: Bounds): Generator<Plane> {
  for (const [side, normal] of AXIAL_NORMALS.entries()) {
    yield { normal, distance: side % 2 === 0 ? -mins[side >> 1] : maxs[side >> 1] };
  }
  for (const [index, vertex] of polygon.entries()) {
    const edge = subtract(vertex, polygon[(index + 1) % polygon.length]);
    const direction = unit(edge);
    if (length(edge) < 0.5 || direction.some((part) => Math.abs(Math.abs(part) - 1) < 0.0001)) continue;
    for (const axis of AXIAL_NORMALS) {
      const perpendicular = cross(direction, axis);
      if (length(perpendicular) < 0.5) continue;
      const normal = unit(perpendicular);
      const bevel = { normal, distance: dot(vertex, normal) };
      const heights = polygon.map((point) => heightAbove(bevel, point));
      if (Math.max(...heights) <= ON_PLANE && Math.min(...heights) < -ON_PLANE) yield bevel;
    }
  }
}
