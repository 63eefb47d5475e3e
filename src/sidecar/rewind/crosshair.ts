import { type Collision, Contents } from '../../bsp';
import { add, clamp, dot, length, scale, subtract, type Vec3, ZERO } from '../../common';
import type { PlayerState, Usercmd } from '../../q3proto';
import type { Figure } from '../scene/scene';
import { eyeOf } from '../snapshots';

/** As far as any weapon carries. */
const RANGE = 8192;
/** Who is further from the line of fire is not being shot at: two boxes, and the shotgun's spread for each unit of way. */
const REACH = { units: 64, spread: 0.1 };
/** A line of fire this close to a player's origin passes through its box. */
const BOX_UNITS = 24;
const RADIANS = Math.PI / 0x8000;

export interface Mark extends Figure {
  /** From the line of fire, in units. */
  readonly missBy: number;
}

/** Those whom a shot of this usercmd is meant for, the likeliest first. Nobody behind a wall is among them. */
export function marksOf(
  cmd: Usercmd,
  shooter: PlayerState,
  figures: readonly Figure[],
  collision: Collision | undefined,
): Mark[] {
  const [pitch, yaw] = [0, 1].map((axis) => (cmd.angles[axis] + shooter.delta_angles[axis]) * RADIANS);
  const forward: Vec3 = [Math.cos(pitch) * Math.cos(yaw), Math.cos(pitch) * Math.sin(yaw), -Math.sin(pitch)];
  const eye = eyeOf(shooter);
  const freeShare = (to: Vec3): number => collision?.trace(eye, to, ZERO, ZERO, Contents.SOLID).fraction ?? 1;
  const range = RANGE * freeShare(add(eye, scale(forward, RANGE)));

  const near = figures.flatMap((figure) => {
    const offset = subtract(figure.origin, eye);
    const way = clamp(dot(offset, forward), 0, range);
    const missBy = length(subtract(offset, scale(forward, way)));
    return missBy <= REACH.units + REACH.spread * way ? [{ ...figure, missBy, way }] : [];
  });
  const isStruck = ({ missBy, way }: (typeof near)[number]): boolean => missBy <= BOX_UNITS && way < range;
  const missed = near.filter((mark) => !isStruck(mark) && freeShare(mark.origin) === 1);
  return [...near.filter(isStruck).sort((a, b) => a.way - b.way), ...missed.sort((a, b) => a.missBy - b.missBy)];
}
