// Planes and boxes in flat arrays: a large map has some hundred thousand, and traces run through them in order.

import type { Bounds } from './types';
import type { Plane } from './geometry';

const f = Math.fround;

/** Normal, then distance. */
export const PLANE_FLOATS = 4;
/** Mins, then maxs. */
export const BOX_FLOATS = 6;

export function putPlane(planes: Float32Array, index: number, { normal, distance }: Plane): void {
  planes.set(normal, index * PLANE_FLOATS);
  planes[index * PLANE_FLOATS + 3] = distance;
}

export function planeAt(planes: Float32Array, index: number): Plane {
  const at = index * PLANE_FLOATS;
  return { normal: [planes[at], planes[at + 1], planes[at + 2]], distance: planes[at + 3] };
}

export function copyPlane(from: Float32Array, fromIndex: number, to: Float32Array, toIndex: number): void {
  for (let i = 0; i < PLANE_FLOATS; i++) to[toIndex * PLANE_FLOATS + i] = from[fromIndex * PLANE_FLOATS + i];
}

/** The dot product of a plane's normal and a point, in float32. */
export function along(planes: Float32Array, index: number, x: number, y: number, z: number): number {
  const at = index * PLANE_FLOATS;
  return f(f(f(planes[at] * x) + f(planes[at + 1] * y)) + f(planes[at + 2] * z));
}

export const distanceOf = (planes: Float32Array, index: number): number => planes[index * PLANE_FLOATS + 3];

export function putBox(boxes: Float32Array, index: number, { mins, maxs }: Bounds): void {
  boxes.set(mins, index * BOX_FLOATS);
  boxes.set(maxs, index * BOX_FLOATS + 3);
}

export function boxAt(boxes: Float32Array, index: number): Bounds {
  const at = index * BOX_FLOATS;
  return { mins: [boxes[at], boxes[at + 1], boxes[at + 2]], maxs: [boxes[at + 3], boxes[at + 4], boxes[at + 5]] };
}

/** Convex shapes. Hull h is what lies behind all planes from `firstPlane[h]` up to `firstPlane[h + 1]`. */
export class Hulls {
  readonly planes: Float32Array;
  readonly firstPlane: Int32Array;
  readonly boxes: Float32Array;

  constructor(
    readonly count: number,
    planeCount: number,
  ) {
    this.planes = new Float32Array(planeCount * PLANE_FLOATS);
    this.firstPlane = new Int32Array(count + 1);
    this.boxes = new Float32Array(count * BOX_FLOATS);
  }

  planesOf(hull: number): Plane[] {
    const first = this.firstPlane[hull];
    return Array.from({ length: this.firstPlane[hull + 1] - first }, (_, i) => planeAt(this.planes, first + i));
  }
}
