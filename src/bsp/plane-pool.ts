import { checkLimit, MapLimit } from './limits';
import { ON_PLANE } from './polygon';
import type { Vec3 } from '../common';
import { cross, dot, length, subtract, unit } from './float32';
import { heightAbove, reversed, type Plane } from './geometry';

const { abs } = Math;

const SAME_NORMAL = 0.0001;
const SAME_DISTANCE = 0.02;

/** 1 if two planes are nearly equal, -1 if they are once one is reversed, else 0. */
export function likeness(a: Plane, b: Plane): number {
  return nearlyEqual(a, b, 1) ? 1 : nearlyEqual(a, b, -1) ? -1 : 0;
}

const nearlyEqual = (a: Plane, b: Plane, sign: number): boolean =>
  abs(a.distance - sign * b.distance) < SAME_DISTANCE &&
  abs(a.normal[0] - sign * b.normal[0]) < SAME_NORMAL &&
  abs(a.normal[1] - sign * b.normal[1]) < SAME_NORMAL &&
  abs(a.normal[2] - sign * b.normal[2]) < SAME_NORMAL;

/** The planes of one patch. A new plane yields to the first close one, so that neighbouring facets leave no cracks. */
export class PlanePool {
  private readonly planes: Plane[] = [];

  /** Undefined if the points are in line. The same plane is the same object. */
  through(p: Vec3, q: Vec3, s: Vec3): Plane | undefined {
    const perpendicular = cross(subtract(s, p), subtract(q, p));
    if (length(perpendicular) === 0) return undefined;
    const normal = unit(perpendicular);
    for (const plane of this.planes) {
      if (touches(plane, p) && touches(plane, q) && touches(plane, s) && dot(plane.normal, normal) >= 0) return plane;
    }
    return this.add({ normal, distance: dot(p, normal) });
  }

  like(wanted: Plane): Plane {
    for (const plane of this.planes) {
      const sign = likeness(plane, wanted);
      if (sign !== 0) return sign > 0 ? plane : reversed(plane);
    }
    return this.add(wanted);
  }

  private add(plane: Plane): Plane {
    checkLimit(this.planes.push(plane), MapLimit.planesPerPatch, 'planes in a patch');
    return plane;
  }
}

const touches = (plane: Plane, point: Vec3): boolean => abs(heightAbove(plane, point)) <= ON_PLANE;
