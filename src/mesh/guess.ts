import { type Vec3, ZERO } from '../common';
import type { Pose } from './types';

/** A pose that could be guessed is sent all the same after `usual`, as the last may have been lost. Longer than `most` never. */
export const HOLD_MS = { looking: { usual: 32, most: 64 }, lookingAway: { usual: 64, most: 96 } } as const;
/** A player has turned round, or come to rest, by then. */
const ACCELERATES_MS = 100;

/** Where a player is `ms` after a pose, if nothing changes. Sender and receiver make the same guess. */
export function guess({ origin, velocity, course }: Pose, ms: number): { origin: Vec3; velocity: Vec3 } {
  const [ax, ay, az] = course?.acceleration ?? ZERO;
  const seconds = ms / 1000;
  const pushed = Math.min(ms, ACCELERATES_MS) / 1000;
  const fall = pushed * (seconds - pushed / 2);
  // The game moves a player by the velocity at the end of each frame, but for a fall by its mean.
  const run = fall + (pushed * (course?.frameMs ?? 0)) / 2000;
  return {
    origin: [
      origin[0] + velocity[0] * seconds + ax * run,
      origin[1] + velocity[1] * seconds + ay * run,
      origin[2] + velocity[2] * seconds + az * fall,
    ],
    velocity: [velocity[0] + ax * pushed, velocity[1] + ay * pushed, velocity[2] + az * pushed],
  };
}
