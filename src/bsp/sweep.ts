import { along, BOX_FLOATS, distanceOf, PLANE_FLOATS, type Hulls } from './packed';
import type { Brushes, Patch } from './solids';
import type { Vec3 } from '../common';
import type { Trace } from './types';
import { ZERO } from './float32';

const { abs, fround: f, max, min } = Math;

/** A box stops this far short of what it hits. */
const EPSILON = 0.125;
const AXIAL_SIDES = 6;
/** Facets overlap by this much for points, or rounding would let one slip between two. */
const SEAM = 0.01;

/** What `enter` returns when it has no plane to name. */
const MISSED = -1;
const STARTS_INSIDE = -2;
const STAYS_INSIDE = -3;

/**
 * One box on its way through hulls, as a point against planes that are moved out by the box's size. Call `begin`, then
 * `meetBrush` and `meetPatch` for each candidate, then `result`. It is reused, so that only the result is allocated.
 */
export class Sweep {
  /** The ends of the path of the box's centre. Storing into these arrays rounds to float32. */
  private readonly start = new Float32Array(3);
  private readonly end = new Float32Array(3);
  private readonly half = new Float32Array(3);
  /** Around all that the box passes through. */
  private readonly swept = new Float32Array(BOX_FLOATS);
  /** `swept` with a margin, for finding candidates. */
  readonly reach = new Float32Array(BOX_FLOATS);
  readonly heading = new Float32Array(3);
  private isStill = false;
  private isPoint = false;

  fraction = 1;
  private entry = 0;
  private readonly normal = new Float32Array(3);
  private surfaceFlags = 0;
  private contents = 0;
  private startsolid = false;
  private allsolid = false;

  /** `origin` is that of the thing to be hit, and `axes` are its own if it is turned. The box does not turn. */
  begin(start: Vec3, end: Vec3, mins: Vec3, maxs: Vec3, origin: Vec3, axes?: readonly Vec3[]): void {
    for (let axis = 0; axis < 3; axis++) {
      const centre = f(mins[axis] + maxs[axis]) / 2;
      this.half[axis] = maxs[axis] - centre;
      this.start[axis] = f(start[axis] + centre) - origin[axis];
      this.end[axis] = f(end[axis] + centre) - origin[axis];
    }
    if (axes) {
      express(this.start, axes);
      express(this.end, axes);
    }
    for (let axis = 0; axis < 3; axis++) {
      this.heading[axis] = this.end[axis] - this.start[axis];
      this.swept[axis] = min(this.start[axis], this.end[axis]) - this.half[axis];
      this.swept[axis + 3] = max(this.start[axis], this.end[axis]) + this.half[axis];
      this.reach[axis] = this.swept[axis] - 1;
      this.reach[axis + 3] = this.swept[axis + 3] + 1;
      this.normal[axis] = 0;
    }
    this.isStill = start[0] === end[0] && start[1] === end[1] && start[2] === end[2];
    this.isPoint = this.half[0] === 0 && this.half[1] === 0 && this.half[2] === 0;
    this.fraction = 1;
    this.surfaceFlags = this.contents = 0;
    this.startsolid = this.allsolid = false;
  }

  meetBrush({ hulls, contents, surfaceFlags }: Brushes, brush: number): void {
    if (!this.comesWithin(this.isStill ? 0 : EPSILON, hulls.boxes, brush)) return;
    if (this.isStill) {
      if (this.isInside(hulls, brush, AXIAL_SIDES)) this.stick(contents[brush]);
      return;
    }
    const plane = this.enter(hulls, brush);
    if (plane >= 0) this.hit(hulls, plane, contents[brush], surfaceFlags[plane]);
    else if (plane === STARTS_INSIDE) this.startsolid = true;
    else if (plane === STAYS_INSIDE) this.stick(contents[brush]);
  }

  /** Facets are one-sided, and have no inside for a moving box to start in. */
  meetPatch({ facets, box, contents, surfaceFlags }: Patch): void {
    if (!this.comesWithin(EPSILON, box, 0)) return;
    for (let facet = 0; facet < facets.count; facet++) {
      if (!this.comesWithin(0, facets.boxes, facet)) continue;
      if (this.isStill) {
        if (!this.isPoint && this.isInside(facets, facet, 0)) this.stick(contents);
        continue;
      }
      const plane = this.isPoint ? this.pierce(facets, facet) : this.enter(facets, facet);
      const back = facets.firstPlane[facet + 1] - 1;
      if (plane >= 0 && plane !== back) this.hit(facets, plane, contents, surfaceFlags);
    }
  }

  /** Takes the same `start`, `end` and `axes` as `begin`. */
  result(start: Vec3, end: Vec3, axes?: readonly Vec3[]): Trace {
    const { fraction, surfaceFlags, contents, startsolid, allsolid } = this;
    if (fraction === 1) return { fraction, endpos: end, normal: ZERO, surfaceFlags, contents, startsolid, allsolid };

    if (axes) express(this.normal, transposed(axes));
    const normal: Vec3 = [this.normal[0], this.normal[1], this.normal[2]];
    const endpos: Vec3 = [
      partWay(start[0], end[0], fraction),
      partWay(start[1], end[1], fraction),
      partWay(start[2], end[2], fraction),
    ];
    return { fraction, endpos, normal, surfaceFlags, contents, startsolid, allsolid };
  }

  private comesWithin(gap: number, boxes: Float32Array, index: number): boolean {
    const at = index * BOX_FLOATS;
    for (let axis = 0; axis < 3; axis++) {
      if (this.swept[axis] > boxes[at + axis + 3] + gap || this.swept[axis + 3] < boxes[at + axis] - gap) return false;
    }
    return true;
  }

  /** The height above a plane of the box's nearest corner, when its centre is at `centre`. */
  private clearance(planes: Float32Array, plane: number, centre: Float32Array): number {
    const at = plane * PLANE_FLOATS;
    const x = f(abs(planes[at]) * this.half[0]);
    const y = f(abs(planes[at + 1]) * this.half[1]);
    const z = f(abs(planes[at + 2]) * this.half[2]);
    const movedOut = f(distanceOf(planes, plane) + f(f(x + y) + z));
    return f(along(planes, plane, centre[0], centre[1], centre[2]) - movedOut);
  }

  private isInside({ planes, firstPlane }: Hulls, hull: number, skipped: number): boolean {
    for (let plane = firstPlane[hull] + skipped; plane < firstPlane[hull + 1]; plane++) {
      if (this.clearance(planes, plane, this.start) > 0) return false;
    }
    return true;
  }

  /** The plane through which the box enters a hull sooner than any so far, with the fraction left in `entry`. */
  private enter({ planes, firstPlane }: Hulls, hull: number): number {
    let entered = MISSED;
    let entry = -1;
    let exit = 1;
    let endsOutside = false;
    for (let plane = firstPlane[hull]; plane < firstPlane[hull + 1]; plane++) {
      const from = this.clearance(planes, plane, this.start);
      const to = this.clearance(planes, plane, this.end);
      if (from > 0) {
        if (to >= EPSILON || to >= from) return MISSED;
        const crossing = max(0, f((from - EPSILON) / f(from - to)));
        if (crossing > entry) {
          entry = crossing;
          entered = plane;
        }
      } else if (to > 0) {
        endsOutside = true;
        exit = min(exit, f((from + EPSILON) / f(from - to)));
      }
    }
    if (entered === MISSED) return endsOutside ? STARTS_INSIDE : STAYS_INSIDE;
    this.entry = entry;
    return entry < exit && entry < this.fraction ? entered : MISSED;
  }

  /** As `enter`, for a point and a facet: it must cross the surface itself, from the front and within the borders. */
  private pierce({ planes, firstPlane }: Hulls, facet: number): number {
    const surface = firstPlane[facet];
    const from = this.clearance(planes, surface, this.start);
    const to = this.clearance(planes, surface, this.end);
    const crossing = from / (from - to);
    if (from <= 0 || to > 0 || crossing > this.fraction) return MISSED;
    for (let border = surface + 1; border < firstPlane[facet + 1] - 1; border++) {
      const before = this.clearance(planes, border, this.start);
      if (before + crossing * (this.clearance(planes, border, this.end) - before) > SEAM) return MISSED;
    }
    this.entry = max(0, f((from - EPSILON) / f(from - to)));
    return surface;
  }

  private hit({ planes }: Hulls, plane: number, contents: number, surfaceFlags: number): void {
    this.fraction = this.entry;
    for (let axis = 0; axis < 3; axis++) this.normal[axis] = planes[plane * PLANE_FLOATS + axis];
    this.contents = contents;
    this.surfaceFlags = surfaceFlags;
  }

  private stick(contents: number): void {
    this.startsolid = this.allsolid = true;
    this.fraction = 0;
    this.contents = contents;
  }
}

export function missed(endpos: Vec3): Trace {
  return { fraction: 1, endpos, normal: ZERO, surfaceFlags: 0, contents: 0, startsolid: false, allsolid: false };
}

const partWay = (from: number, to: number, fraction: number): number => f(from + f(fraction * f(to - from)));

/** Rewrites a vector in terms of other axes. */
function express(vector: Float32Array, axes: readonly Vec3[]): void {
  const [x, y, z] = vector;
  axes.forEach((axis, i) => (vector[i] = f(f(axis[0] * x) + f(axis[1] * y)) + f(axis[2] * z)));
}

const transposed = ([x, y, z]: readonly Vec3[]): Vec3[] => [0, 1, 2].map((i) => [x[i], y[i], z[i]]);
