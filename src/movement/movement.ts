import type { PlayerState, Usercmd } from '../q3proto';
import { type Outcome, runUsercmd } from './move';
import type { SolidSnapshot } from './outside-force';
import type { Physics } from './physics';
import type { World } from './world';

export type MovementName = 'built-in' | 'mod';

/** One way to tell where a usercmd takes a player. A `Predictor` holds each against the server, and uses the best. */
export interface Movement {
  readonly name: MovementName;
  /** Comes before any `run` from this solids, whose player is alive. False if there is nothing to run, yet or any more. */
  prepare(solids: SolidSnapshot): boolean;
  /** Undefined if it has broken down, or has had its share of time for this snapshot. */
  run(ps: PlayerState, usercmd: Usercmd, world: World, physics: Physics): Outcome | undefined;
}

/** baseq3's and OpenArena's. */
export const BUILT_IN: Movement = { name: 'built-in', prepare: () => true, run: runUsercmd };
