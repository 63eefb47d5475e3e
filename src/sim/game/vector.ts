import type { Vec3 } from '../../common';

const { fround, trunc } = Math;
const RADIANS = Math.PI / 180;

/** `a + b * factor`, in the precision of the wire. */
export const add = (a: Vec3, b: Vec3, factor = 1): Vec3 => [
  fround(a[0] + b[0] * factor),
  fround(a[1] + b[1] * factor),
  fround(a[2] + b[2] * factor),
];

/** Adding 0 turns -0, which the wire cannot carry, into 0. */
export const truncated = (v: Vec3): Vec3 => [trunc(v[0]) + 0, trunc(v[1]) + 0, trunc(v[2]) + 0];

export const within = (a: Vec3, b: Vec3, reach: number): boolean =>
  Math.abs(a[0] - b[0]) < reach && Math.abs(a[1] - b[1]) < reach && Math.abs(a[2] - b[2]) < reach;

export function forwardOf([pitch, yaw]: Vec3): Vec3 {
  const level = Math.cos(pitch * RADIANS);
  return [level * Math.cos(yaw * RADIANS), level * Math.sin(yaw * RADIANS), -Math.sin(pitch * RADIANS)];
}

/** Degrees as a usercmd has them. */
export const shortAngle = (degrees: number): number => Math.round((degrees * 65536) / 360) & 0xffff;
