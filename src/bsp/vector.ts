// Geometry in float32, rounded after each operation as the engine's is, so that thresholds fall the same way.

import type { Bounds, Vec3 } from './types';

const { fround: f, max, min, sqrt } = Math;

export interface Plane {
  readonly normal: Vec3;
  readonly distance: number;
}

export const ZERO: Vec3 = [0, 0, 0];

/** The order of a brush's first six sides. */
export const AXIAL_NORMALS: readonly Vec3[] = [
  [-1, 0, 0],
  [1, 0, 0],
  [0, -1, 0],
  [0, 1, 0],
  [0, 0, -1],
  [0, 0, 1],
];

export const add = (a: Vec3, b: Vec3): Vec3 => [f(a[0] + b[0]), f(a[1] + b[1]), f(a[2] + b[2])];
export const subtract = (a: Vec3, b: Vec3): Vec3 => [f(a[0] - b[0]), f(a[1] - b[1]), f(a[2] - b[2])];
export const scale = (a: Vec3, by: number): Vec3 => [f(a[0] * by), f(a[1] * by), f(a[2] * by)];
export const midpoint = (a: Vec3, b: Vec3): Vec3 => scale(add(a, b), 0.5);
export const dot = (a: Vec3, b: Vec3): number => f(f(f(a[0] * b[0]) + f(a[1] * b[1])) + f(a[2] * b[2]));
export const length = (a: Vec3): number => f(sqrt(dot(a, a)));

export const cross = (a: Vec3, b: Vec3): Vec3 => [
  f(f(a[1] * b[2]) - f(a[2] * b[1])),
  f(f(a[2] * b[0]) - f(a[0] * b[2])),
  f(f(a[0] * b[1]) - f(a[1] * b[0])),
];

/** Zero for a zero vector. */
export function unit(a: Vec3): Vec3 {
  const size = length(a);
  return size === 0 ? ZERO : scale(a, f(1 / size));
}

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
