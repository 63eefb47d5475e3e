// How keys and friction change a player's velocity.

import { PmType } from '../q3proto';
import type { Vec3 } from '../common';
import type { Body } from './body';
import { Powerup } from './constants';
import { add, advance, clip, dot, f32, length, raise, scale, subtract, unit, withZ } from './vector';

/** Below this speed friction on the ground stops shrinking with the speed, so that a player comes to rest. */
export const STOP_SPEED = 100;

const Friction = { GROUND: 6, FLIGHT: 3, SPECTATOR: 5 } as const;

/** Where the player wants to go. */
export interface Wish {
  readonly direction: Vec3;
  readonly speed: number;
}

/** Turns key values into a speed that is the same along a diagonal as straight ahead. */
export function inputScale({ ps, input: { forwardmove, rightmove, upmove } }: Body): number {
  const largest = Math.max(Math.abs(forwardmove), Math.abs(rightmove), Math.abs(upmove));
  if (largest === 0) return 0;
  return f32((ps.speed * largest) / (127 * f32(Math.sqrt(forwardmove ** 2 + rightmove ** 2 + upmove ** 2))));
}

/** The wish of the direction keys along two axes, with `up` added. */
export function wishAlong(body: Body, forward: Vec3, right: Vec3, up = 0): Wish {
  const keys = raise(add(scale(forward, body.input.forwardmove), scale(right, body.input.rightmove)), up);
  return { direction: unit(keys), speed: f32(length(keys) * inputScale(body)) };
}

/** The wish of one who swims or flies: along the view, and up or down. */
export function freeWish(body: Body): Wish {
  const { forwardmove, rightmove, upmove } = body.input;
  const factor = inputScale(body);
  const level = add(scale(scale(body.forward, factor), forwardmove), scale(scale(body.right, factor), rightmove));
  const velocity = raise(level, f32(factor * upmove));
  return { direction: unit(velocity), speed: length(velocity) };
}

export const atMost = ({ direction, speed }: Wish, limit: number): Wish => ({
  direction,
  speed: Math.min(speed, f32(limit)),
});

export function accelerate(body: Body, { direction, speed }: Wish, rate: number): void {
  const { ps } = body;
  const most = f32(f32(rate * body.seconds) * speed);
  if (body.physics.directAcceleration && ps.pm_type !== PmType.SPECTATOR) {
    const missing = subtract(scale(direction, speed), ps.velocity);
    ps.velocity = advance(ps.velocity, unit(missing), Math.min(most, length(missing)));
    return;
  }
  const missing = f32(speed - dot(ps.velocity, direction));
  if (missing > 0) ps.velocity = advance(ps.velocity, direction, Math.min(most, missing));
}

export function applyFriction(body: Body): void {
  const { ps, seconds, waterLevel } = body;
  const speed = length(body.walking ? withZ(ps.velocity, 0) : ps.velocity);
  if (speed < 1) {
    ps.velocity = [0, 0, ps.velocity[2]];
    return;
  }

  const drag = (of: number, rate: number): number => f32(f32(of * rate) * seconds);
  const gripping = body.walking && waterLevel <= 1 && !body.slippery;
  let loss = gripping ? drag(Math.max(speed, STOP_SPEED), Friction.GROUND) : 0;
  loss = f32(loss + drag(speed, waterLevel));
  if (ps.powerups[Powerup.FLIGHT]) loss = f32(loss + drag(speed, Friction.FLIGHT));
  if (ps.pm_type === PmType.SPECTATOR) loss = f32(loss + drag(speed, Friction.SPECTATOR));
  slowDown(body, speed, loss);
}

export function slowDown({ ps }: Body, speed: number, loss: number): void {
  ps.velocity = scale(ps.velocity, f32(Math.max(f32(speed - loss), 0) / speed));
}

/** Turns the velocity along a plane at undiminished speed. */
export function redirect({ ps }: Body, normal: Vec3): void {
  ps.velocity = scale(unit(clip(ps.velocity, normal)), length(ps.velocity));
}
