// Planes, bounds and axes, in float32.

import { add, dot, scale, subtract } from './float32';
import type { Vec3 } from '../common';
import type { Bounds } from './types';

const { fround: f, max, min } = Math;

export interface Plane {
  readonly normal: Vec3;
  readonly distance: number;
}

/** The order of a brush's first six sides. */
export const AXIAL_NORMALS: readonly Vec3[] = [
  [-1, 0, 0],
  [1, 0, 0],
  [0, -1, 0],
  [0, 1, 0],
  [0, 0, -1],
  [0, 0, 1],
];

export const midpoint = (a: Vec3, b: Vec3): Vec3 => scale(add(a, b), 0.5);
export const heightAbove = (plane: Plane, point: Vec3): number => f(dot(plane.normal, point) - plane.distance);
export const reversed = (plane: Plane): Plane => ({ normal: scale(plane.normal, -1), distance: -plane.distance });

export function boundsOf(points: readonly Vec3[]): Bounds {
  const mins: [number, number, number] = [Infinity, Infinity, Infinity];
  const maxs: [number, number, number] = [-Infinity, -Infinity, -Infinity];
  for (const point of points) {
    for (let axis = 0; axis < 3; axis++) {
      mins[axis] = min(mins[axis], point[axis]);
      maxs[axis] = max(maxs[axis], point[axis]);
    }
  }
  return { mins, maxs };
}

export const grown = ({ mins, maxs }: Bounds, by: number): Bounds => ({
  mins: subtract(mins, [by, by, by]),
  maxs: add(maxs, [by, by, by]),
});

/** The x, y and z axes of something turned by pitch, yaw and roll: forward, left and up. */
export function axesOf(angles: Vec3): [Vec3, Vec3, Vec3] {
  const radians = angles.map((degrees) => f(degrees * (Math.PI / 180)));
  const [sp, sy, sr] = radians.map((angle) => f(Math.sin(angle)));
  const [cp, cy, cr] = radians.map((angle) => f(Math.cos(angle)));
  return [
    [f(cp * cy), f(cp * sy), -sp],
    [f(f(f(sr * sp) * cy) - f(cr * sy)), f(f(f(sr * sp) * sy) + f(cr * cy)), f(sr * cp)],
    [f(f(f(cr * sp) * cy) + f(sr * sy)), f(f(f(cr * sp) * sy) - f(sr * cy)), f(cr * cp)],
  ];
}
