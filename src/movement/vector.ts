// Vectors in float32, rounded after every operation as in the game. In float64 about one prediction in a
// thousand takes another branch than the server's at some threshold, and ends many units away.

import { float32 } from '../bsp';
import type { Vec3 } from '../common';

export const f32 = Math.fround;

export const { ZERO, add, subtract, scale, dot, cross, length, unit, snap } = float32;

/** `from + direction * by` */
export const advance = (from: Vec3, direction: Vec3, by: number): Vec3 => [
  f32(from[0] + f32(direction[0] * by)),
  f32(from[1] + f32(direction[1] * by)),
  f32(from[2] + f32(direction[2] * by)),
];

export const withZ = (a: Vec3, z: number): Vec3 => [a[0], a[1], f32(z)];

export const raise = (a: Vec3, by: number): Vec3 => withZ(a, a[2] + by);

export const distance = (a: Vec3, b: Vec3): number => length(subtract(a, b));

const OVERCLIP = f32(1.001);

/** Takes away the part of `a` along a plane's normal, erring outwards so that the next trace clears the plane. */
export function clip(a: Vec3, normal: Vec3): Vec3 {
  const into = dot(a, normal);
  return advance(a, normal, -f32(into < 0 ? into * OVERCLIP : into / OVERCLIP));
}

function sineAndCosine(degrees: number): [number, number] {
  const radians = f32(degrees * (Math.PI / 180));
  return [f32(Math.sin(radians)), f32(Math.cos(radians))];
}

export function viewAxes([pitch, yaw, roll]: Vec3): { forward: Vec3; right: Vec3 } {
  const [sinPitch, cosPitch] = sineAndCosine(pitch);
  const [sinYaw, cosYaw] = sineAndCosine(yaw);
  const [sinRoll, cosRoll] = sineAndCosine(roll);
  const levelRight: Vec3 = [sinYaw, -cosYaw, 0];
  const levelUp: Vec3 = [f32(sinPitch * cosYaw), f32(sinPitch * sinYaw), cosPitch];
  return {
    forward: [f32(cosPitch * cosYaw), f32(cosPitch * sinYaw), -sinPitch],
    right: advance(scale(levelRight, cosRoll), levelUp, -sinRoll),
  };
}
