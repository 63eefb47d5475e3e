import type { Snapshot } from '../q3proto';

const RUNNING_SPEED = 200;
const SMOOTH_PACE = { least: 0.25, most: 2 };

/** Of a demo's time in which its player runs, the share in which the camera rests or leaps. */
export function steppingShare(snapshots: readonly Snapshot[]): number {
  let [runningMs, steppingMs] = [0, 0];
  snapshots.slice(1).forEach(({ serverTime, ps }, i) => {
    const before = snapshots[i];
    const [ms, speed] = [serverTime - before.serverTime, Math.hypot(ps.velocity[0], ps.velocity[1])];
    if (speed < RUNNING_SPEED) return;
    const way = Math.hypot(ps.origin[0] - before.ps.origin[0], ps.origin[1] - before.ps.origin[1]);
    const pace = way / ((speed * ms) / 1000);
    runningMs += ms;
    if (pace < SMOOTH_PACE.least || pace > SMOOTH_PACE.most) steppingMs += ms;
  });
  return steppingMs / runningMs;
}
