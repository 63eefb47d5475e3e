// The events that motion causes, and the bob of the view that times the footsteps. Only a whole playerstate has them.

import { Surface } from '../bsp';
import { Button, ENTITYNUM_NONE, PlayerEvent, PmFlag } from '../q3proto';
import type { Body } from './body';
import { RESTING_SPEED } from './constants';
import { f32 } from './vector';

/** Of the 256 in a cycle, for each millisecond. A foot comes down at 64 and at 192. */
const BOB_STEPS = { running: f32(0.4), walking: f32(0.3), ducked: 0.5 };
/** By the depth in water, what is left of a landing's force. */
const CUSHION = [1, 0.5, 0.25, 0];
/** The first row that the force exceeds counts. A force is the square of the speed, in hundreds of units a second. */
const LANDINGS = [
  { above: 60, event: PlayerEvent.FALL_FAR },
  { above: 40, event: PlayerEvent.FALL_MEDIUM },
  { above: 7, event: PlayerEvent.FALL_SHORT },
];
/** One event for each, from `STEP` on. */
const LEAST_STEP_HEIGHTS = [2, 7, 11, 15];
const EYES_UNDER = 3;

export function soundLanding(body: Body): void {
  const { ps, sliceStart } = body;
  if (!body.rules) return;
  const speedSquared = sliceStart.fallSpeed ** 2 + 2 * ps.gravity * (sliceStart.height - ps.origin[2]);
  const force = (speedSquared / 100 ** 2) * (body.has(PmFlag.DUCKED) ? 2 : 1) * CUSHION[body.waterLevel];
  if (force < 1) return;
  ps.bobCycle = 0;
  if (body.ground!.surfaceFlags & Surface.NODAMAGE) return;
  body.addEvent(LANDINGS.find(({ above }) => force > above)?.event ?? footfall(body));
}

export function soundStep(body: Body, height: number): void {
  if (height <= LEAST_STEP_HEIGHTS[0]) return;
  body.addEvent(PlayerEvent.STEP + LEAST_STEP_HEIGHTS.findLastIndex((least) => height >= least));
}

/** After the slice's motion. */
export function soundStride(body: Body, ms: number): void {
  const { ps, input } = body;
  if (ps.groundEntityNum === ENTITYNUM_NONE) return;
  if (input.forwardmove === 0 && input.rightmove === 0) {
    if (Math.hypot(ps.velocity[0], ps.velocity[1]) < RESTING_SPEED) ps.bobCycle = 0;
    return;
  }
  const gait = body.has(PmFlag.DUCKED) ? 'ducked' : input.buttons & Button.WALKING ? 'walking' : 'running';
  const leadingFoot = (): number => (ps.bobCycle + 64) & 128;
  const before = leadingFoot();
  ps.bobCycle = Math.trunc(f32(ps.bobCycle + f32(BOB_STEPS[gait] * ms))) % 256;
  if (leadingFoot() === before) return;
  const event = [gait === 'running' ? footfall(body) : undefined, PlayerEvent.SPLASH, PlayerEvent.SWIM][
    body.waterLevel
  ];
  if (event !== undefined) body.addEvent(event);
}

/** `before` is the depth at the start of the slice. */
export function soundSurfacing(body: Body, before: number): void {
  const now = body.waterLevel;
  if (before > 0 !== now > 0) body.addEvent(now > 0 ? PlayerEvent.WATER_TOUCH : PlayerEvent.WATER_LEAVE);
  if ((before === EYES_UNDER) === (now === EYES_UNDER)) return;
  body.addEvent(now === EYES_UNDER ? PlayerEvent.WATER_UNDER : PlayerEvent.WATER_CLEAR);
}

/** On a silent floor the event has no sound, but still counts. */
function footfall({ ground }: Body): number {
  const flags = ground?.surfaceFlags ?? 0;
  if (flags & Surface.NOSTEPS) return PlayerEvent.NONE;
  return flags & Surface.METALSTEPS ? PlayerEvent.FOOTSTEP_METAL : PlayerEvent.FOOTSTEP;
}
