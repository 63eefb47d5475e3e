import { add, subtract, type Vec3 } from '../../common';
import type { EntityState } from '../../q3proto';

/** Two players' boxes meet when their origins are this close along x and y. */
export const WIDTH = 30;
/** A move ends this far from what it runs into. */
export const TOUCHING = WIDTH + 0.125;
/** A move that is stopped springs back by less than this. The first step from rest is longer. */
export const REBOUND = 0.05;
/** The server cuts others' positions to whole units. */
export const ROUNDING = 1.5;
/** The game collides with the picture of the frame before, so `solid` has to change this far in advance. */
export const LOOK_AHEAD = 6;
const FEET = 24;
/** The top of a player who ducks. We do not know whether we will. */
const LOWEST_HEAD = 16;

/** Our unacknowledged path, and where the game will be when it uses the snapshot. */
export interface Way {
  readonly path: readonly Vec3[];
  readonly head: Vec3;
}

/** Undefined if the two cannot touch: one is not solid, or is above the other. */
export function wayAlong(path: readonly Vec3[], { solid, pos }: EntityState): Way | undefined {
  const last = path.at(-1);
  if (!last || solid === 0) return undefined;
  const top = ((solid >> 16) & 0xff) - 32;
  const above = pos.trBase[2] - last[2];
  if (above >= FEET + LOWEST_HEAD || -above >= FEET + top - ROUNDING) return undefined;
  return { path, head: add(last, subtract(last, path.at(-2) ?? last)) };
}

export const gap = (a: Vec3, b: Vec3): number => Math.max(Math.abs(a[0] - b[0]), Math.abs(a[1] - b[1]));
