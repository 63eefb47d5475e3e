import { dot, length, scale, subtract, type Vec3 } from '../common';
import type { PlayerState, Usercmd } from '../q3proto';
import type { DrawnFrame } from './drawn';
import { framesOf } from './frames';
import type { Level } from './recording';
import { lastUpTo } from './track';
import { OwnStates } from './truth';

/** Units a second: above the wobble of a velocity cut to whole units, and far below one frame's acceleration. */
const VISIBLE_CHANGE = 4;
/** A key change counts if it changes the velocity by this much within `EFFECT_MS`. In the air or at a wall it does not. */
const CLEAR_CHANGE = 100;
const EFFECT_MS = 100;
/** How much older than the display lag the data on the screen may be. */
const STALENESS_MS = 150;
const LONGEST_REACTION_MS = 1000;

interface KeyChange {
  readonly timeMs: number;
  /** The unit vector along which the change pushes. */
  readonly push: Vec3;
}

/**
 * For each change of the mover's movement keys, the time until the watcher draws from a state whose velocity shows it.
 * Changes that the watcher could not see, or that older data could be mistaken for, are left out.
 */
export function reactions(
  mover: Level,
  drawn: readonly DrawnFrame[],
  displayLagMs: number,
): { timeMs: number; reactionMs: number }[] {
  return [...keyChanges(mover, Math.max(0, displayLagMs) + STALENESS_MS)].flatMap((change) => {
    const shownMs = firstShown(change, drawn);
    return shownMs === undefined ? [] : [{ timeMs: change.timeMs, reactionMs: shownMs - change.timeMs }];
  });
}

function* keyChanges(level: Level, calmMs: number): Generator<KeyChange> {
  const states = new OwnStates(level);
  const frames = framesOf(level);
  for (let i = 1; i < frames.length; i++) {
    const [old, { usercmd, timeMs }] = [frames[i - 1].usercmd, frames[i]];
    if (usercmd.forwardmove === old.forwardmove && usercmd.rightmove === old.rightmove) continue;
    const span = states.span(old.serverTime - calmMs, old.serverTime + EFFECT_MS);
    if (!span) continue;

    const before = span.filter(({ commandTime }) => commandTime <= old.serverTime);
    const turn = subtract(wishOf(usercmd, before.at(-1)!), wishOf(old, before.at(-1)!));
    const push = scale(turn, 1 / length(turn));
    const speeds = span.map(({ velocity }) => dot(velocity, push));
    const earlier = speeds.slice(0, before.length);
    const wasCalm = earlier.every((speed, n) => speed <= Math.min(...earlier.slice(0, n + 1)) + VISIBLE_CHANGE);
    if (wasCalm && speeds.at(-1)! - earlier.at(-1)! >= CLEAR_CHANGE) yield { timeMs, push };
  }
}

/** The direction in which a usercmd's keys lead, on the level. */
function wishOf({ angles, forwardmove, rightmove }: Usercmd, { delta_angles }: PlayerState): Vec3 {
  const yaw = ((angles[1] + delta_angles[1]) * 2 * Math.PI) / 65536;
  const size = Math.hypot(forwardmove, rightmove) || 1;
  const [forward, right] = [forwardmove / size, rightmove / size];
  return [forward * Math.cos(yaw) + right * Math.sin(yaw), forward * Math.sin(yaw) - right * Math.cos(yaw), 0];
}

function firstShown({ timeMs, push }: KeyChange, drawn: readonly DrawnFrame[]): number | undefined {
  const start = lastUpTo(drawn, timeMs, (frame) => frame.timeMs);
  if (start < 0) return undefined;
  let slowest = Infinity;
  for (let i = start; i < drawn.length && drawn[i].timeMs < timeMs + LONGEST_REACTION_MS; i++) {
    if (i > start && !drawn[i].continues) break;
    const speed = dot(drawn[i].newest.pos.trDelta, push);
    if (speed > slowest + VISIBLE_CHANGE) return drawn[i].timeMs;
    slowest = Math.min(slowest, speed);
  }
  return undefined;
}
