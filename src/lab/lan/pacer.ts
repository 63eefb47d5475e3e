import { type PlayerState, PmType } from '../../q3proto';
import type { Random } from '../../common';

/** It has an empty, level floor from x 450 to 1100 and y 100 to -1000. Each slot gets a lane along x there. */
export const MAP = 'oa_bases3';
export const LANES = 16;
const FLOOR = { x: 775, z: -7, halfLength: 300 };
const LANE_WIDTH = 60;
/** Has no factor in common with `LANES`, and keeps the first players far apart. */
const LANE_STEP = 5;

/** How far `setviewpos` throws a player. */
const THROW = 110;
/** The server discards a game command that follows another within a second. */
const PLACING_MS = 1200;
const UNITS_PER_MS = 0.32;
const REVERSAL_MS = 180;
const SHORTEST_RUN_MS = 400;

export interface Move {
  /** For the game's console. */
  readonly command: string;
  readonly lastsMs: number;
}

/**
 * The script of a player: it runs to and fro in its lane, and goes back there whenever it is found elsewhere. Turns come
 * at random times, so that they bear no relation to the server's frames.
 */
export class Pacer {
  /** The last move was a run. */
  running = false;
  private side = 1;

  constructor(private readonly random: Random) {}

  next({ clientNum, origin, pm_type }: PlayerState): Move {
    const y = -LANE_WIDTH * ((clientNum * LANE_STEP) % LANES);
    const offset = origin[0] - FLOOR.x;
    this.running = pm_type === PmType.NORMAL && Math.abs(offset) < FLOOR.halfLength && Math.abs(origin[1] - y) < 10;
    if (!this.running) {
      return { command: `-forward; -back; setviewpos ${FLOOR.x - THROW} ${y} ${FLOOR.z} 0`, lastsMs: PLACING_MS };
    }
    this.side = -this.side;
    const distance = this.random.between(20, 90) - this.side * offset;
    return {
      command: this.side > 0 ? '-back; +forward' : '-forward; +back',
      lastsMs: Math.max(SHORTEST_RUN_MS, REVERSAL_MS + distance / UNITS_PER_MS),
    };
  }
}
