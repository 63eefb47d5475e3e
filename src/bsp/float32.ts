// Vectors in float32, rounded after each operation as the engine's are, so that thresholds fall the same way.

import type { Vec3 } from '../common';

const { fround: f, sqrt } = Math;

export const ZERO: Vec3 = [0, 0, 0];

export const add = (a: Vec3, b: Vec3): Vec3 => [f(a[0] + b[0]), f(a[1] + b[1]), f(a[2] + b[2])];
export const subtract = (a: Vec3, b: Vec3): Vec3 => [f(a[0] - b[0]), f(a[1] - b[1]), f(a[2] - b[2])];
export const scale = (a: Vec3, by: number): Vec3 => [f(a[0] * by), f(a[1] * by), f(a[2] * by)];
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

/** Ties go to the even neighbour, as in x86's conversion to integers. */
function nearestWhole(value: number): number {
  const up = Math.round(value);
  return (up - value === 0.5 && up % 2 !== 0 ? up - 1 : up) + 0; // the sum turns -0 into 0
}

export const snap = (a: Vec3): Vec3 => [nearestWhole(a[0]), nearestWhole(a[1]), nearestWhole(a[2])];
