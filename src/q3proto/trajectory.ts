import { TrType } from './constants';
import type { Vec3 } from '../common';
import type { Trajectory } from './types';

/** Trajectories fall at this rate whatever the server's `g_gravity`. */
const GRAVITY = 800;

/** Where a trajectory is at a server time. An unknown type stands still. */
export function evaluateTrajectory({ trType, trTime, trDuration, trBase, trDelta }: Trajectory, time: number): Vec3 {
  const elapsed = time - trTime;
  const along = (scale: number, drop = 0): Vec3 => [
    trBase[0] + trDelta[0] * scale,
    trBase[1] + trDelta[1] * scale,
    trBase[2] + trDelta[2] * scale - drop,
  ];
  switch (trType) {
    case TrType.LINEAR:
      return along(elapsed / 1000);
    case TrType.LINEAR_STOP:
      return along(Math.max(0, Math.min(elapsed, trDuration)) / 1000);
    case TrType.SINE:
      return trDuration === 0 ? trBase : along(Math.sin((2 * Math.PI * elapsed) / trDuration));
    case TrType.GRAVITY:
      return along(elapsed / 1000, (GRAVITY / 2) * (elapsed / 1000) ** 2);
    default:
      return trBase;
  }
}
