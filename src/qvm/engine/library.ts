// The calls that need no state: memory, mathematics, and a screen and media that are only pretended.

import { float32 } from '../../bsp';
import { Limit, printable } from '../../q3proto';
import type { Machine } from '../machine';
import { QvmError } from '../types';
import type { Answers } from './calls';

const MAX_ERROR_CHARS = 160;
const GlConfig = { bytes: 11332, sizeAt: 11304, aspectAt: 11312, width: 640, height: 480 } as const;
const PRETENDED_FREE_BYTES = 64 << 20;

const float = new Float32Array(1);
const bits = new Int32Array(float.buffer);

const math =
  (compute: (a: number, b: number) => number) =>
  (machine: Machine): number => {
    float[0] = compute(machine.float(0), machine.float(1));
    return bits[0];
  };

/** Mods give up when their media are missing. */
const registered = (): number => 1;

export const LIBRARY: Answers = {
  ERROR(machine) {
    const message = printable(machine.memory.text(machine.int(0), Limit.stringChars)).slice(0, MAX_ERROR_CHARS);
    throw new QvmError(`it gave up: ${message}`);
  },
  MEMSET(machine) {
    machine.memory.bytes(machine.int(0), machine.int(2)).fill(machine.int(1) & 255);
    return machine.int(0);
  },
  MEMCPY(machine) {
    const [to, length] = [machine.int(0), machine.int(2)];
    machine.memory.bytes(machine.int(1), length).copy(machine.memory.bytes(to, length));
    return to;
  },
  STRNCPY(machine) {
    const [to, length] = [machine.int(0), machine.int(2)];
    const target = machine.memory.bytes(to, length);
    const text = machine.memory.text(machine.int(1), length);
    target.fill(0).write(text, 'latin1');
    return to;
  },
  SIN: math(Math.sin),
  COS: math(Math.cos),
  ATAN2: math(Math.atan2),
  SQRT: math(Math.sqrt),
  FLOOR: math(Math.floor),
  CEIL: math(Math.ceil),
  ACOS: math((cosine) => Math.acos(Math.min(Math.max(cosine, -1), 1))),
  SNAPVECTOR: (machine) =>
    machine.memory.setVector(machine.int(0), float32.snap(machine.memory.vector(machine.int(0)))),
  GETGLCONFIG(machine) {
    const { memory } = machine;
    const at = machine.int(0);
    memory.bytes(at, GlConfig.bytes).fill(0);
    memory.setInts(at + GlConfig.sizeAt, [GlConfig.width, GlConfig.height]);
    memory.setFloat(at + GlConfig.aspectAt, GlConfig.width / GlConfig.height);
  },
  MEMORY_REMAINING: () => PRETENDED_FREE_BYTES,
  KEY_GETKEY: () => -1,
  S_REGISTERSOUND: registered,
  R_REGISTERMODEL: registered,
  R_REGISTERSKIN: registered,
  R_REGISTERSHADER: registered,
  R_REGISTERSHADERNOMIP: registered,
};
