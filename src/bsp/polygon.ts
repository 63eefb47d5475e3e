import type { Vec3 } from '../common';
import { add, cross, dot, scale, subtract, unit } from './float32';
import { heightAbove, type Plane } from './geometry';

export const WORLD_EXTENT = 65535;

/** A point this close to a plane is on it. */
export const ON_PLANE = Math.fround(0.1);

/** A square on the plane that covers the whole world. */
export function hugeSquare({ normal, distance }: Plane): Vec3[] {
  const [x, y, z] = normal.map(Math.abs);
  const seed: Vec3 = z > x && z > y ? [1, 0, 0] : [0, 0, 1];
  const direction = unit(subtract(seed, scale(normal, dot(seed, normal))));
  const up = scale(direction, WORLD_EXTENT);
  const across = scale(cross(direction, normal), WORLD_EXTENT);
  const centre = scale(normal, distance);
  const [left, right] = [subtract(centre, across), add(centre, across)];
  return [add(left, up), add(right, up), subtract(right, up), subtract(left, up)];
}

/** The part of a convex polygon behind the plane; empty if it only lies on it. */
export function keepBehind(polygon: readonly Vec3[], plane: Plane): readonly Vec3[] {
  const heights = polygon.map((point) => heightAbove(plane, point));
  if (!heights.some((height) => height < -ON_PLANE)) return [];
  if (!heights.some((height) => height > ON_PLANE)) return polygon;

  const kept: Vec3[] = [];
  polygon.forEach((point, index) => {
    const next = (index + 1) % polygon.length;
    const [from, to] = [heights[index], heights[next]];
    if (from <= ON_PLANE) kept.push(point);
    if (Math.min(from, to) < -ON_PLANE && Math.max(from, to) > ON_PLANE) {
      const share = Math.fround(from / Math.fround(from - to));
      kept.push(snapped(add(point, scale(subtract(polygon[next], point), share)), plane));
    }
  });
  return kept;
}

/** On an axial plane one coordinate is known exactly. */
function snapped(point: Vec3, { normal, distance }: Plane): Vec3 {
  const exact = (axis: number): number => (Math.abs(normal[axis]) === 1 ? normal[axis] * distance : point[axis]);
  return [exact(0), exact(1), exact(2)];
}
