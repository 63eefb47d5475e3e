import { along, distanceOf, Hulls, PLANE_FLOATS, putBox, putPlane } from './packed';
import type { Brushes, SolidLists, Solids } from './solids';
import { missed, Sweep } from './sweep';
import type { Tree } from './tree';
import type { Vec3 } from '../common';
import { Contents, type Bounds, type Collision, type Placement, type Trace } from './types';
import { dot, subtract, ZERO } from './float32';
import { axesOf, AXIAL_NORMALS } from './geometry';

/** More than a sweep keeps away from what it hits, rounding included. */
const CLEARANCE = 1;

export class MapCollision implements Collision {
  readonly modelCount: number;
  private readonly sweep = new Sweep();
  private mask = 0;
  /** A solid lies in many leaves. These say which trace last met it, indexed by list item plus the patch count. */
  private readonly lastMet: Float64Array;
  private traceCount = 0;

  constructor(
    private readonly tree: Tree,
    private readonly solids: Solids,
  ) {
    this.modelCount = solids.modelBounds.length;
    this.lastMet = new Float64Array(solids.patches.length + solids.brushes.hulls.count);
  }

  trace(start: Vec3, end: Vec3, mins: Vec3, maxs: Vec3, mask: number): Trace {
    this.mask = mask;
    this.traceCount++;
    this.sweep.begin(start, end, mins, maxs, ZERO);
    this.tree.someLeaf(this.sweep.reach, this.sweep.heading, this.meetLeaf);
    return this.sweep.result(start, end);
  }

  traceModel(model: number, at: Placement, start: Vec3, end: Vec3, mins: Vec3, maxs: Vec3, mask: number): Trace {
    this.mask = mask;
    this.traceCount++;
    const axes = axesIfTurned(at);
    if (!this.hasModel(model)) return missed(end);
    if (!axes && staysClear(this.solids.modelBounds[model], at.origin, start, end, mins, maxs)) return missed(end);
    this.sweep.begin(start, end, mins, maxs, at.origin, axes);
    this.meetAll(this.solids.byModel, model);
    return this.sweep.result(start, end, axes);
  }

  pointContents(point: Vec3): number {
    return this.contentsAt(point, this.solids.byLeaf, this.tree.leafAt(point));
  }

  modelContents(model: number, at: Placement, point: Vec3): number {
    if (!this.hasModel(model)) return 0;
    const offset = subtract(point, at.origin);
    const axes = axesIfTurned(at);
    const local: Vec3 = axes ? [dot(offset, axes[0]), dot(offset, axes[1]), dot(offset, axes[2])] : offset;
    return this.contentsAt(local, this.solids.byModel, model);
  }

  private hasModel(model: number): boolean {
    return model >= 0 && model < this.modelCount;
  }

  private readonly meetLeaf = (leaf: number): boolean => this.meetAll(this.solids.byLeaf, leaf);

  /** True once the box cannot move at all, which ends the search. */
  private meetAll({ first, items }: SolidLists, list: number): boolean {
    const { brushes, patches } = this.solids;
    for (let i = first[list]; i < first[list + 1]; i++) {
      const item = items[i];
      if (this.lastMet[item + patches.length] === this.traceCount) continue;
      this.lastMet[item + patches.length] = this.traceCount;
      if (item >= 0) {
        if (brushes.contents[item] & this.mask) this.sweep.meetBrush(brushes, item);
      } else if (patches[~item].contents & this.mask) {
        this.sweep.meetPatch(patches[~item]);
      }
      if (this.sweep.fraction === 0) return true;
    }
    return false;
  }

  private contentsAt(point: Vec3, { first, items }: SolidLists, list: number): number {
    const { hulls, contents } = this.solids.brushes;
    let found = 0;
    for (let i = first[list]; i < first[list + 1]; i++) {
      if (items[i] >= 0 && holds(hulls, items[i], point)) found |= contents[items[i]];
    }
    return found;
  }
}

function holds({ planes, firstPlane }: Hulls, hull: number, point: Vec3): boolean {
  for (let plane = firstPlane[hull]; plane < firstPlane[hull + 1]; plane++) {
    if (along(planes, plane, point[0], point[1], point[2]) > distanceOf(planes, plane)) return false;
  }
  return true;
}

const axesIfTurned = ({ angles }: Placement): Vec3[] | undefined =>
  angles[0] !== 0 || angles[1] !== 0 || angles[2] !== 0 ? axesOf(angles) : undefined;

/** Most traces come nowhere near most entities, and this tells so for a fraction of the cost of a sweep. */
function staysClear(bounds: Bounds, origin: Vec3, start: Vec3, end: Vec3, mins: Vec3, maxs: Vec3): boolean {
  for (let axis = 0; axis < 3; axis++) {
    const low = Math.min(start[axis], end[axis]) + mins[axis] - origin[axis];
    const high = Math.max(start[axis], end[axis]) + maxs[axis] - origin[axis];
    if (low > bounds.maxs[axis] + CLEARANCE || high < bounds.mins[axis] - CLEARANCE) return true;
  }
  return false;
}

function bodyBrush(): Brushes {
  const sides = AXIAL_NORMALS.length;
  const hulls = new Hulls(1, sides);
  hulls.firstPlane[1] = sides;
  AXIAL_NORMALS.forEach((normal, side) => putPlane(hulls.planes, side, { normal, distance: 0 }));
  return { hulls, contents: Int32Array.of(Contents.BODY), surfaceFlags: new Int32Array(sides) };
}

// Scratch space: traceBox overwrites both on each call.
const body = bodyBrush();
const bodySweep = new Sweep();

/** Sweeps a box against a player's, whose bounds are relative to its origin and whose contents are BODY. */
export function traceBox(box: Bounds & { origin: Vec3 }, start: Vec3, end: Vec3, mins: Vec3, maxs: Vec3): Trace {
  if (staysClear(box, box.origin, start, end, mins, maxs)) return missed(end);
  putBox(body.hulls.boxes, 0, box);
  for (let axis = 0; axis < 3; axis++) {
    body.hulls.planes[axis * 2 * PLANE_FLOATS + 3] = -box.mins[axis];
    body.hulls.planes[(axis * 2 + 1) * PLANE_FLOATS + 3] = box.maxs[axis];
  }
  bodySweep.begin(start, end, mins, maxs, box.origin);
  bodySweep.meetBrush(body, 0);
  return bodySweep.result(start, end);
}
