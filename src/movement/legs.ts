// The animation of the legs. It does not bear on motion, and travels to peers with the position.

import { Button, ENTITYNUM_NONE, Legs, PmFlag, PmType } from '../q3proto';
import type { Body } from './body';
import { Powerup, RESTING_SPEED } from './constants';

/** Nothing but a jump or another landing interrupts a landing for this long. */
const LANDING_MS = 130;

function start({ ps }: Body, animation: number): void {
  if (ps.pm_type < PmType.DEAD) ps.legsAnim = (~ps.legsAnim & Legs.RESTART_BIT) | animation;
}

export function takeOff(body: Body): void {
  const backwards = body.input.forwardmove < 0;
  body.setFlag(PmFlag.BACKWARDS_JUMP, backwards);
  body.ps.legsTimer = 0;
  start(body, backwards ? Legs.JUMP_BACK : Legs.JUMP);
}

export function land(body: Body): void {
  start(body, body.has(PmFlag.BACKWARDS_JUMP) ? Legs.LAND_BACK : Legs.LAND);
  body.ps.legsTimer = LANDING_MS;
}

/** Before the slice's motion. */
export function prepareLegs(body: Body, ms: number): void {
  const { forwardmove, rightmove } = body.input;
  if (forwardmove !== 0 || rightmove !== 0) body.setFlag(PmFlag.BACKWARDS_RUN, forwardmove < 0);
  body.ps.legsTimer = Math.max(0, body.ps.legsTimer - ms);
}

/** After it. */
export function moveLegs(body: Body): void {
  const gait = gaitOf(body);
  const { legsAnim, legsTimer } = body.ps;
  if (gait !== undefined && legsTimer === 0 && gait !== (legsAnim & ~Legs.RESTART_BIT)) start(body, gait);
}

/** Undefined while the present animation goes on. */
function gaitOf(body: Body): number | undefined {
  const { ps, input } = body;
  const [ducked, backwards] = [body.has(PmFlag.DUCKED), body.has(PmFlag.BACKWARDS_RUN)];
  if (ps.groundEntityNum === ENTITYNUM_NONE) {
    if (body.waterLevel >= 2) return Legs.SWIM;
    return ps.powerups[Powerup.INVULNERABILITY] ? Legs.IDLE_DUCKED : undefined;
  }
  if (input.forwardmove === 0 && input.rightmove === 0) {
    if (Math.hypot(ps.velocity[0], ps.velocity[1]) >= RESTING_SPEED) return undefined;
    return ducked ? Legs.IDLE_DUCKED : Legs.IDLE;
  }
  if (ducked) return backwards ? Legs.BACK_DUCKED : Legs.WALK_DUCKED;
  if (input.buttons & Button.WALKING) return backwards ? Legs.WALK_BACK : Legs.WALK;
  return backwards ? Legs.RUN_BACK : Legs.RUN;
}
