// What a player finds out about their place before moving: stance, depth in water and ground.

import { ENTITYNUM_NONE, PmFlag, PmType } from '../q3proto';
import { type Body, type Stance, Stances } from './body';
import { Mask, Powerup, WALKABLE } from './constants';
import { land, takeOff } from './legs';
import { soundLanding } from './sounds';
import { add, dot, raise } from './vector';

const FEET = Stances.standing.mins[2];
const GROUND_PROBE = 0.25;
/** One who steps off a ledge with no floor within this looks as in a jump. */
const DROP = 64;
const THROWN_OFF_SPEED = 10;
const HARD_LANDING_SPEED = -200;
const HARD_LANDING_MS = 250;

export function takeStance(body: Body): void {
  const stance = chooseStance(body);
  body.box = stance;
  body.ps.viewheight = stance.viewheight;
}

function chooseStance(body: Body): Stance {
  const { ps, input } = body;
  if (ps.powerups[Powerup.INVULNERABILITY]) {
    body.setFlag(PmFlag.DUCKED, true);
    return body.has(PmFlag.INVULEXPAND) ? Stances.shielded : Stances.ducked;
  }
  body.setFlag(PmFlag.INVULEXPAND, false);
  if (ps.pm_type === PmType.DEAD) return Stances.dead;

  const ducked = input.upmove < 0 || (body.has(PmFlag.DUCKED) && !body.fits(Stances.standing, ps.origin));
  body.setFlag(PmFlag.DUCKED, ducked);
  return ducked ? Stances.ducked : Stances.standing;
}

export function findWater(body: Body): void {
  const { origin, viewheight } = body.ps;
  const eyes = viewheight - FEET;
  body.waterLevel = 0;
  for (const height of [1, Math.trunc(eyes / 2), eyes]) {
    if (!(body.world.contentsAt(raise(origin, FEET + height)) & Mask.LIQUID)) return;
    body.waterLevel++;
  }
}

export function findGround(body: Body): void {
  const { ps } = body;
  const { trace, entityNum } = body.world.trace(ps.origin, raise(ps.origin, -GROUND_PROBE), body.box, body.mask);
  const thrownOff = ps.velocity[2] > 0 && dot(ps.velocity, trace.normal) > THROWN_OFF_SPEED;
  const airborne = trace.fraction === 1 || thrownOff || (trace.allsolid && isBuried(body));

  const steppedOff = trace.fraction === 1 && ps.groundEntityNum !== ENTITYNUM_NONE;
  if (steppedOff ? body.trace(ps.origin, raise(ps.origin, -DROP)).fraction === 1 : thrownOff && trace.fraction < 1)
    takeOff(body);
  body.ground = airborne ? undefined : trace;
  body.walking = !airborne && trace.normal[2] >= WALKABLE;
  if (body.walking) {
    if (body.has(PmFlag.TIME_WATERJUMP)) body.stopTimer(PmFlag.TIME_WATERJUMP | PmFlag.TIME_LAND);
    if (ps.groundEntityNum === ENTITYNUM_NONE) touchDown(body);
  }
  ps.groundEntityNum = body.walking ? entityNum : ENTITYNUM_NONE;
}

function touchDown(body: Body): void {
  land(body);
  soundLanding(body);
  if (body.sliceStart.fallSpeed < HARD_LANDING_SPEED) body.startTimer(PmFlag.TIME_LAND, HARD_LANDING_MS);
}

/** No free position lies within a unit. */
function isBuried(body: Body): boolean {
  const steps = [-1, 0, 1];
  return !steps.some((x) => steps.some((y) => steps.some((z) => body.fits(body.box, add(body.ps.origin, [x, y, z])))));
}
