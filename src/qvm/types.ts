import type { Bounds, Collision, Trace } from '../bsp';
import type { Vec3 } from '../common';
import type { Configstrings, Gamestate, PlayerState, Snapshot, Usercmd } from '../q3proto';

/** A mod's code that is missing, broken, too large, or has crashed or run too long. The message is one line. */
export class QvmError extends Error {
  override readonly name = 'QvmError';
}

/** What a mod's code starts from. */
export type Joining = Pick<Gamestate, 'configstrings' | 'clientNum'>;

export interface LoadedCgame {
  readonly cgame: Cgame;
  /** A path, or `PK3!vm/cgame.qvm`. */
  readonly source: string;
}

/** What a moving player is clipped against. */
export interface Clipper {
  trace(start: Vec3, end: Vec3, box: Bounds, mask: number): { readonly trace: Trace; readonly entityNum: number };
  contentsAt(point: Vec3): number;
}

export interface FrameInput {
  /** Of a living player, and no older than that of the frame before. */
  readonly snapshot: Omit<Snapshot, 'entities' | 'areamask'>;
  readonly configstrings: Configstrings;
  /** The server commands since the frame before, without those that set configstrings. */
  readonly commands: readonly string[];
  readonly collision: Collision;
}

/**
 * A mod's client code, initialised for one gamestate. For each snapshot call `refuel`, then `runFrame` if need be, then
 * `pmove` any number of times. Once a call has thrown, the program's state is lost: drop it.
 */
export interface Cgame {
  /** A frame has shown where the mod keeps its Pmove. */
  readonly hasPmove: boolean;
  /** Its calls have not used up their allowance. Make none while they have. */
  readonly hasFuel: boolean;
  /** Adds one snapshot's share to the allowance. */
  refuel(): void;
  /** Lets the mod take note of what has changed, and learns from it how Pmove is to be called. */
  runFrame(input: FrameInput): void;
  /** The playerstate after one usercmd, without jump pads and teleporters. Needs `hasPmove`. */
  pmove(ps: PlayerState, usercmd: Usercmd, clipper: Clipper): PlayerState;
}
