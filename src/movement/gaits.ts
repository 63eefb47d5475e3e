// The ways in which a player gets about. Each is the motion of one slice.

import { Contents } from '../bsp';
import { ENTITYNUM_NONE, PlayerEvent, PmFlag } from '../q3proto';
import type { Vec3 } from '../common';
import type { Body } from './body';
import { JUMP_INPUT, Mask, Powerup } from './constants';
import {
  accelerate,
  applyFriction,
  atMost,
  freeWish,
  redirect,
  slowDown,
  STOP_SPEED,
  type Wish,
  wishAlong,
} from './forces';
import { takeOff } from './legs';
import { slide, stepSlide } from './slide';
import { advance, clip, dot, f32, length, raise, scale, subtract, unit, withZ, ZERO } from './vector';

const Acceleration = { GROUND: 10, AIR: 1, WATER: 4, FLIGHT: 8 } as const;
const JUMP_SPEED = 270;
const WaterJump = { REACH: 30, FORWARD_SPEED: 200, UP_SPEED: 350, MS: 2000 } as const;
const SINKING: Wish = { direction: [0, 0, -1], speed: 60 };
const NOCLIP_FRICTION = 9;

/** `movementDir` by the signs of forwardmove (rows) and rightmove (columns), each from -1 to 1. */
const MOVEMENT_DIRS = [
  [3, 4, 5],
  [2, undefined, 6],
  [1, 0, 7],
];

const level = (axis: Vec3): Vec3 => withZ(axis, 0);

/** Moves by the first gait that applies. */
export function travel(body: Body): void {
  const { ps, ground } = body;
  if (ps.powerups[Powerup.INVULNERABILITY]) ps.velocity = ZERO;
  else if (ps.powerups[Powerup.FLIGHT]) fly(body);
  else if (body.has(PmFlag.GRAPPLE_PULL)) grapple(body);
  else if (body.has(PmFlag.TIME_WATERJUMP)) leaveWater(body);
  else if (body.waterLevel >= 2) swim(body);
  else if (ground && body.walking) walk(body, ground.normal);
  else fall(body);
}

function walk(body: Body, floor: Vec3): void {
  const { ps } = body;
  if (jump(body)) return fall(body);

  applyFriction(body);
  turnLegs(body);
  let wish = wishAlong(body, unit(clip(level(body.forward), floor)), unit(clip(level(body.right), floor)));
  if (body.has(PmFlag.DUCKED)) wish = atMost(wish, ps.speed / 4);
  if (body.waterLevel > 0) wish = atMost(wish, ps.speed * f32(1 - body.waterLevel / 6));
  accelerate(body, wish, body.slippery ? Acceleration.AIR : Acceleration.GROUND);
  if (body.slippery) ps.velocity = raise(ps.velocity, -body.fall);

  redirect(body, floor);
  if (ps.velocity[0] !== 0 || ps.velocity[1] !== 0) stepSlide(body, false);
}

function jump(body: Body): boolean {
  const { ps, input } = body;
  if (input.upmove < JUMP_INPUT || body.has(PmFlag.RESPAWNED)) return false;
  if (body.has(PmFlag.JUMP_HELD)) {
    input.upmove = 0; // so that the held key does not slow the walk
    return false;
  }
  body.setFlag(PmFlag.JUMP_HELD, true);
  body.ground = undefined;
  body.walking = false;
  ps.groundEntityNum = ENTITYNUM_NONE;
  ps.velocity = withZ(ps.velocity, JUMP_SPEED);
  takeOff(body);
  body.addEvent(PlayerEvent.JUMP);
  return true;
}

function fall(body: Body): void {
  applyFriction(body);
  turnLegs(body);
  accelerate(body, wishAlong(body, unit(level(body.forward)), unit(level(body.right))), Acceleration.AIR);
  if (body.ground) body.ps.velocity = clip(body.ps.velocity, body.ground.normal);
  stepSlide(body, true);
}

function swim(body: Body): void {
  const { ps, ground } = body;
  if (facesLedge(body)) {
    ps.velocity = withZ(scale(body.forward, WaterJump.FORWARD_SPEED), WaterJump.UP_SPEED);
    body.startTimer(PmFlag.TIME_WATERJUMP, WaterJump.MS);
    return leaveWater(body);
  }

  applyFriction(body);
  const { forwardmove, rightmove, upmove } = body.input;
  const idle = forwardmove === 0 && rightmove === 0 && upmove === 0;
  accelerate(body, atMost(idle ? SINKING : freeWish(body), ps.speed / 2), Acceleration.WATER);
  if (ground && dot(ps.velocity, ground.normal) < 0) redirect(body, ground.normal);
  slide(body, false);
}

function facesLedge({ ps, world, waterLevel, forward }: Body): boolean {
  if (ps.pm_time !== 0 || waterLevel !== 2) return false;
  const wall = raise(advance(ps.origin, unit(level(forward)), WaterJump.REACH), 4);
  return (world.contentsAt(wall) & Contents.SOLID) !== 0 && (world.contentsAt(raise(wall, 16)) & Mask.LIVING) === 0;
}

function leaveWater(body: Body): void {
  stepSlide(body, true);
  body.ps.velocity = raise(body.ps.velocity, -body.fall); // the game applies gravity twice here
  if (body.ps.velocity[2] < 0) body.stopTimer();
}

function grapple(body: Body): void {
  const { ps } = body;
  const rope = subtract(advance(ps.grapplePoint, body.forward, -16), ps.origin);
  ps.velocity = scale(unit(rope), length(rope) <= 100 ? f32(10 * length(rope)) : 800);
  body.ground = undefined;
  fall(body);
}

export function fly(body: Body): void {
  applyFriction(body);
  accelerate(body, freeWish(body), Acceleration.FLIGHT);
  stepSlide(body, false);
}

export function noclip(body: Body): void {
  const { ps } = body;
  const speed = length(ps.velocity);
  if (speed < 1) ps.velocity = ZERO;
  else slowDown(body, speed, f32(f32(Math.max(speed, STOP_SPEED) * NOCLIP_FRICTION) * body.seconds));
  accelerate(body, wishAlong(body, body.forward, body.right, body.input.upmove), Acceleration.GROUND);
  ps.origin = advance(ps.origin, ps.velocity, body.seconds);
}

function turnLegs({ ps, input }: Body): void {
  const keyed = MOVEMENT_DIRS[Math.sign(input.forwardmove) + 1][Math.sign(input.rightmove) + 1];
  if (keyed !== undefined) ps.movementDir = keyed;
  else if (ps.movementDir === 2) ps.movementDir = 1;
  else if (ps.movementDir === 6) ps.movementDir = 7;
}
