import { type Bounds, type Collision, float32, type Placement, type Trace, traceBox } from '../../bsp';
import type { Vec3 } from '../../common';
import { ENTITYNUM_NONE } from '../../q3proto';
import { Cost } from '../limits';
import type { Machine } from '../machine';
import { writeTrace } from '../structs';
import type { Clipper } from '../types';
import type { Answers } from './calls';

const { ZERO } = float32;
const UNPLACED: Placement = { origin: ZERO, angles: ZERO };
/** The engine's handle for the box that was described last. */
const BOX_MODEL = 255;
/** Far outside any map. */
const MAX_COORDINATE = 1 << 20;
/** No map is so wide that a longer way meets more of it. */
const MAX_CHARGED_UNITS = 8192;

export const isInWorld = (vector: Vec3): boolean => vector.every((value) => Math.abs(value) <= MAX_COORDINATE);

const nothingHit = (endpos: Vec3): Trace => ({
  fraction: 1,
  endpos,
  normal: ZERO,
  surfaceFlags: 0,
  contents: 0,
  startsolid: false,
  allsolid: false,
});

/** A null pointer stands for zeros. */
const vectorOf = (machine: Machine, argument: number): Vec3 =>
  machine.int(argument) === 0 ? ZERO : machine.memory.vector(machine.int(argument));

const placementOf = (machine: Machine, first: number): Placement => ({
  origin: vectorOf(machine, first),
  angles: vectorOf(machine, first + 1),
});

/** Whether a sweep makes sense. If so, it is paid for by how much of the map it may meet. */
function admit({ memory }: Machine, start: Vec3, end: Vec3, { mins, maxs }: Bounds): boolean {
  if (!isInWorld(start) || !isInWorld(end) || !isInWorld(mins) || !isInWorld(maxs)) return false;
  let extent = 0;
  for (let axis = 0; axis < 3; axis++) extent += Math.abs(end[axis] - start[axis]) + Math.abs(maxs[axis] - mins[axis]);
  memory.burn(Cost.trace * (1 + Math.min(extent, MAX_CHARGED_UNITS) / Cost.traceUnits));
  return true;
}

/** The engine's calls on the map, and our stand-ins for Pmove's callbacks. Without a map there is empty space. */
export class CollisionCalls {
  map: Collision | undefined;
  clipper: Clipper | undefined;
  private box: Bounds = { mins: ZERO, maxs: ZERO };

  readonly answers: Answers = {
    CM_NUMINLINEMODELS: () => this.map?.modelCount ?? 1,
    CM_INLINEMODEL: (machine) => machine.int(0),
    CM_TEMPBOXMODEL: (machine) => this.describeBox(machine),
    CM_TEMPCAPSULEMODEL: (machine) => this.describeBox(machine),
    CM_POINTCONTENTS: (machine) => this.contents(machine, UNPLACED),
    CM_TRANSFORMEDPOINTCONTENTS: (machine) => this.contents(machine, placementOf(machine, 2)),
    CM_BOXTRACE: (machine) => this.trace(machine, UNPLACED),
    CM_CAPSULETRACE: (machine) => this.trace(machine, UNPLACED),
    CM_TRANSFORMEDBOXTRACE: (machine) => this.trace(machine, placementOf(machine, 7)),
    CM_TRANSFORMEDCAPSULETRACE: (machine) => this.trace(machine, placementOf(machine, 7)),
    PMOVE_TRACE: (machine) => {
      const [start, end] = [vectorOf(machine, 1), vectorOf(machine, 4)];
      const box = { mins: vectorOf(machine, 2), maxs: vectorOf(machine, 3) };
      const hit = admit(machine, start, end, box) ? this.clipper?.trace(start, end, box, machine.int(6)) : undefined;
      writeTrace(machine.memory, machine.int(0), hit?.trace ?? nothingHit(end), hit?.entityNum ?? ENTITYNUM_NONE);
    },
    PMOVE_CONTENTS: (machine) => {
      const point = vectorOf(machine, 0);
      machine.memory.burn(Cost.trace);
      return isInWorld(point) ? this.clipper?.contentsAt(point) : 0;
    },
  };

  private describeBox(machine: Machine): number {
    this.box = { mins: vectorOf(machine, 0), maxs: vectorOf(machine, 1) };
    return BOX_MODEL;
  }

  private contents(machine: Machine, at: Placement): number {
    const { map } = this;
    const [point, model] = [vectorOf(machine, 0), machine.int(1)];
    machine.memory.burn(Cost.trace);
    if (!map || !isInWorld(point)) return 0;
    return model === 0 ? map.pointContents(point) : map.modelContents(model, at, point);
  }

  private trace(machine: Machine, at: Placement): void {
    const { map } = this;
    const [start, end, mins, maxs] = [1, 2, 3, 4].map((argument) => vectorOf(machine, argument));
    const [model, mask] = [machine.int(5), machine.int(6)];
    let trace: Trace;
    if (!map || !admit(machine, start, end, { mins, maxs })) trace = nothingHit(end);
    else if (model === 0) trace = map.trace(start, end, mins, maxs, mask);
    else if (model === BOX_MODEL) trace = traceBox({ ...this.box, origin: at.origin }, start, end, mins, maxs);
    else trace = map.traceModel(model, at, start, end, mins, maxs, mask);
    writeTrace(machine.memory, machine.int(0), trace, 0);
  }
}
