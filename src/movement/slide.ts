// Carrying a velocity through the world for one slice: along walls, into creases and up steps.

import type { Vec3 } from '../common';
import type { Body } from './body';
import { WALKABLE } from './constants';
import { soundStep } from './sounds';
import { ZERO, add, advance, clip, cross, dot, f32, raise, scale, unit, withZ } from './vector';

const MAX_TRACES = 4;
const MAX_CONTACTS = 5;
const SAME_PLANE = 0.99;
const STEP_HEIGHT = 18;

/** Under gravity a slice travels at its mean velocity and ends with another. Both meet the same planes. */
interface Motion {
  readonly travel: Vec3;
  readonly final: Vec3;
}

/** Returns whether the way was clear. */
export function slide(body: Body, gravity: boolean): boolean {
  const { ps, ground } = body;
  const unhindered = gravity ? raise(ps.velocity, -body.fall) : ps.velocity;
  let travel = ps.velocity;
  if (gravity) {
    travel = withZ(travel, f32(travel[2] + unhindered[2]) / 2);
    if (ground) travel = clip(travel, ground.normal);
  }

  // The direction of travel counts as a contact, so that no deflection turns the player back.
  const contacts = ground ? [ground.normal, unit(travel)] : [unit(travel)];
  let motion: Motion | undefined = { travel, final: unhindered };
  let secondsLeft = body.seconds;
  let hits = 0;
  for (; hits < MAX_TRACES; hits++) {
    const trace = body.trace(ps.origin, advance(ps.origin, motion.travel, secondsLeft));
    if (trace.allsolid) {
      ps.velocity = withZ(motion.travel, 0);
      return false;
    }
    ps.origin = trace.endpos;
    if (trace.fraction === 1) break;

    secondsLeft = f32(secondsLeft - f32(secondsLeft * trace.fraction));
    motion = meet(motion, trace.normal, contacts);
    if (!motion) {
      ps.velocity = ZERO;
      return false;
    }
  }

  // While a timer runs (knockback, a hard landing) walls stop the player but take none of the velocity.
  if (ps.pm_time !== 0) ps.velocity = unhindered;
  else ps.velocity = gravity ? motion.final : motion.travel;
  return hits === 0;
}

/** The motion after hitting a plane, which joins `contacts`. Undefined if the player is wedged. */
function meet(motion: Motion, normal: Vec3, contacts: Vec3[]): Motion | undefined {
  if (contacts.length >= MAX_CONTACTS) return undefined;
  if (contacts.some((known) => dot(normal, known) > SAME_PLANE)) {
    return { travel: add(motion.travel, normal), final: motion.final };
  }
  contacts.push(normal);

  const first = contacts.findIndex((plane) => enters(motion, plane));
  if (first < 0) return motion;
  let deflected = along(motion, contacts[first]);
  for (const [second, plane] of contacts.entries()) {
    if (second === first || !enters(deflected, plane)) continue;
    deflected = along(deflected, plane);
    if (dot(deflected.travel, contacts[first]) >= 0) continue;

    deflected = alongCrease(motion, unit(cross(contacts[first], plane)));
    if (contacts.some((other, third) => third !== first && third !== second && enters(deflected, other))) {
      return undefined;
    }
  }
  return deflected;
}

const enters = ({ travel }: Motion, normal: Vec3): boolean => dot(travel, normal) < 0.1;

const along = ({ travel, final }: Motion, normal: Vec3): Motion => ({
  travel: clip(travel, normal),
  final: clip(final, normal),
});

const alongCrease = ({ travel, final }: Motion, crease: Vec3): Motion => ({
  travel: scale(crease, dot(crease, travel)),
  final: scale(crease, dot(crease, final)),
});

/** Slides, and if something is in the way does it again from a step higher. */
export function stepSlide(body: Body, gravity: boolean): void {
  const { ps } = body;
  const { origin, velocity } = ps;
  if (slide(body, gravity)) return;

  const risingWithoutFloor = ps.velocity[2] > 0 && body.trace(origin, raise(origin, -STEP_HEIGHT)).normal[2] < WALKABLE;
  if (risingWithoutFloor) return;
  const up = body.trace(origin, raise(origin, STEP_HEIGHT));
  if (up.allsolid) return;

  ps.origin = up.endpos;
  ps.velocity = velocity;
  slide(body, gravity);

  const down = body.trace(ps.origin, raise(ps.origin, f32(origin[2] - up.endpos[2])));
  if (!down.allsolid) ps.origin = down.endpos;
  if (down.fraction < 1) ps.velocity = clip(ps.velocity, down.normal);
  soundStep(body, ps.origin[2] - origin[2]);
}
