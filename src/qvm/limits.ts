// What we allow a stranger's program. The comments give the most that a real mod was seen to need.

import { QvmError } from './types';

export const QvmLimit = {
  fileBytes: 16 << 20,
  /** 210,000 */
  instructions: 1_000_000,
  procedures: 16_384,
  /** 12,300 */
  instructionsInProcedure: 65_536,
  /** 360. The time that compiling takes grows with the square of this. */
  labelsInProcedure: 2048,
  /** 7 */
  operands: 64,
  /** 8 MB */
  memoryBytes: 64 << 20,
  cvars: 4096,
  openFiles: 64,
  /** Of one of the game's files that the mod reads. */
  gameFileBytes: 1 << 20,
  gameFiles: 1024,
  allGameFilesBytes: 16 << 20,
} as const;

/** A unit of fuel is one instruction, or work that takes as long: about a third of a nanosecond. */
export const Fuel = {
  // A call that burns more is the mod's end.
  /** 10 million */
  initialisation: 1_000_000_000,
  /** 9 million */
  frame: 40_000_000,
  /** 50,000 for each slice, of which a usercmd can have 125. */
  pmove: 10_000_000,
  // A mod that burns more over time is only made to wait.
  /** Enough for some 200 usercmds. */
  eachSnapshot: 8_000_000,
  mostSaved: 30_000_000,
} as const;

/** In units of fuel. */
export const Cost = {
  systemCall: 200,
  /** Of text, and of structures that are written field by field. */
  byteOfText: 8,
  bytesCopiedPerUnit: 4,
  /** A trace costs this much, and as much again for each `traceUnits` of its box's and its way's extent. */
  trace: 2000,
  traceUnits: 128,
} as const;

export function checkLimit(count: number, limit: number, what: string): void {
  if (count > limit) throw new QvmError(`it has more than ${limit} ${what}`);
}
