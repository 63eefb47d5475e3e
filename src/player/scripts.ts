// Ready-made behaviour. Each call gives a script with a memory of its own, for one player.

import { Button, Stat } from '../q3proto';
import type { Random, Vec3 } from '../common';
import type { Input, Script } from './types';

const KEY = 127;
const DEGREES = 180 / Math.PI;

/** The view angles from one point to another. */
export function lookAt(from: Vec3, to: Vec3): { pitch: number; yaw: number } {
  const [x, y, z] = [to[0] - from[0], to[1] - from[1], to[2] - from[2]];
  return { pitch: -Math.atan2(z, Math.hypot(x, y)) * DEGREES, yaw: Math.atan2(y, x) * DEGREES };
}

/** `script` while alive. When dead, asks to respawn. */
export function respawning(script: Script): Script {
  return (frame) => (frame.ps.stats[Stat.HEALTH] > 0 ? script(frame) : { buttons: Button.ATTACK });
}

/** Runs, turns, jumps and ducks at random, and changes its mind several times a second. It never shoots. */
export function randomInput(random: Random): Script {
  let keys: Input = {};
  let turnPerMs = 0;
  let yaw = random.between(0, 360);
  let changeAt = -Infinity;
  let last: number | undefined;
  const axis = (usual: readonly number[]): number =>
    random.chance(0.1) ? random.int(2 * KEY + 1) - KEY : random.pick(usual);

  return respawning(({ now }) => {
    if (now >= changeAt) {
      changeAt = now + random.between(40, 500);
      turnPerMs = random.chance(0.5) ? random.between(-0.4, 0.4) : 0;
      keys = {
        forward: axis([KEY, KEY, KEY, KEY, 0, -KEY]),
        right: axis([0, 0, KEY, -KEY]),
        up: axis([0, 0, 0, 0, KEY, KEY, -KEY]),
        pitch: random.between(-90, 90),
      };
    }
    yaw = (yaw + turnPerMs * (now - (last ?? now))) % 360;
    last = now;
    return { ...keys, yaw };
  });
}

export interface Strafing {
  /** Default: the view stays as it is. */
  readonly yaw?: number;
  /** The least and the most time between reversals. */
  readonly legMs?: readonly [number, number];
  /** It also turns back this far from where it began, so that it stays clear of walls. */
  readonly range?: number;
}

/** Runs left and right, reversing at random times. */
export function strafe(random: Random, { yaw, legMs = [200, 600], range = 150 }: Strafing = {}): Script {
  let side = 1;
  let reverseAt = -Infinity;
  let home: Vec3 | undefined;

  return ({ now, ps }) => {
    home ??= ps.origin;
    const facing = (yaw ?? ps.viewangles[1]) / DEGREES;
    const toTheRight = (ps.origin[0] - home[0]) * Math.sin(facing) - (ps.origin[1] - home[1]) * Math.cos(facing);
    if (now >= reverseAt || side * toTheRight > range) {
      side = -side;
      reverseAt = now + random.between(...legMs);
    }
    return { right: side * KEY, yaw };
  };
}

/** Runs straight to each point in turn, heights aside. At the last it stands still, or with `loop` starts over. */
export function followWaypoints(points: readonly Vec3[], { loop = false, radius = 32 } = {}): Script {
  let reached = 0;
  const goal = (): Vec3 | undefined => points.at(loop ? reached % points.length : reached);

  return ({ ps: { origin } }) => {
    const near = goal();
    if (near && Math.hypot(near[0] - origin[0], near[1] - origin[1]) < radius) reached++;
    const ahead = goal();
    return ahead ? { forward: KEY, pitch: 0, yaw: lookAt(origin, ahead).yaw } : {};
  };
}
