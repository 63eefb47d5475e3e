import type { Random, Vec3 } from '../../common';

/** On oa_bases3, two who are placed here rest face to face on an empty floor, with room to strafe 200 units each way. */
export const FACE_TO_FACE: readonly [Vec3, number][] = [
  [[688, -600, -7], 90],
  [[688, -200, -7], 270],
];

const UNITS_PER_MS = 0.32;
/** What it costs to get up to speed from rest, and from running the other way. */
const [START_MS, REVERSAL_MS] = [70, 180];

/** A script for a client at `fps`: it strafes for at least `ms`, and turns at random points near where it began. */
export function strafeScript(random: Random, ms: number, fps = 125): string[] {
  const frameMs = Math.trunc(1000 / fps);
  const lines: string[] = [];
  let offset = 0;
  for (let elapsed = 0, side = 1; elapsed < ms; side = -side) {
    const turningPoint = side * random.between(20, 90);
    const holdMs = Math.abs(turningPoint - offset) / UNITS_PER_MS + (elapsed === 0 ? START_MS : REVERSAL_MS);
    const frames = Math.round(holdMs / frameMs);
    const key = side > 0 ? 'moveright' : 'moveleft';
    lines.push(`+${key}`, `wait ${2 * frames}`, `-${key}`);
    offset = turningPoint;
    elapsed += frames * frameMs;
  }
  return lines;
}
