import { length, subtract } from '../common';
import type { DrawnFrame } from './drawn';
import type { Point, Track } from './track';

const EARLIEST_MS = -50;
const LATEST_MS = 500;
const SEARCH_STEPS_MS = [10, 1, 0.1];

/** Units a second, at the default `g_speed`. */
const RUN_SPEED = 320;

/**
 * By how much `points` trail `track`: the shift with the least squared distance. Every shift is judged on the same points,
 * so those near a break in the track are left out. Undefined if there are none, or if nothing moves.
 */
export function bestShift(points: readonly Point[], track: Track): number | undefined {
  const usable = points.filter(({ timeMs }) => track.covers(timeMs - LATEST_MS, timeMs - EARLIEST_MS));
  const misfit = (shift: number): number =>
    usable.reduce((sum, { timeMs, origin }) => sum + length(subtract(origin, track.at(timeMs - shift)!)) ** 2, 0);

  let [best, low, high] = [EARLIEST_MS, EARLIEST_MS, LATEST_MS];
  let least = misfit(best);
  for (const step of SEARCH_STEPS_MS) {
    for (let shift = low; shift <= high; shift += step) {
      const value = misfit(shift);
      if (value < least) [best, least] = [shift, value];
    }
    [low, high] = [Math.max(EARLIEST_MS, best - step), Math.min(LATEST_MS, best + step)];
  }
  // At either end of the range it is no minimum, only the edge of the search.
  return best > EARLIEST_MS && best < LATEST_MS ? best : undefined;
}

export interface BadFrames {
  /** How many frames could be judged. */
  readonly judged: number;
  /** The times of those under 5% of run speed while the mover does over 50%. */
  readonly freezes: readonly number[];
  /** The times of the others whose velocity is wrong by over 75% of run speed. */
  readonly jumps: readonly number[];
}

/** Where the lag is changing, give several: a frame is then bad only if it is so at each of them. */
export function badFrames(drawn: readonly DrawnFrame[], truth: Track, lagsMs: readonly number[]): BadFrames {
  const freezes: number[] = [];
  const jumps: number[] = [];
  let judged = 0;
  for (let i = 1; i < drawn.length; i++) {
    const [before, frame] = [drawn[i - 1], drawn[i]];
    if (!frame.continues || !lagsMs.every((lag) => truth.covers(before.timeMs - lag, frame.timeMs - lag))) continue;
    const runStep = (RUN_SPEED * (frame.timeMs - before.timeMs)) / 1000;
    const step = subtract(frame.origin, before.origin);
    const faults = lagsMs.map((lag) => {
      const trueStep = subtract(truth.at(frame.timeMs - lag)!, truth.at(before.timeMs - lag)!);
      if (length(step) < 0.05 * runStep && length(trueStep) > 0.5 * runStep) return freezes;
      return length(subtract(step, trueStep)) > 0.75 * runStep ? jumps : undefined;
    });
    judged++;
    if (!faults.includes(undefined)) faults[0]?.push(frame.timeMs);
  }
  return { judged, freezes, jumps };
}

/** A sixth of a player's width. */
const CLOSE_UNITS = 5;
/** Longer than two tracks at different lags stay close when they cross at a reversal. */
const STEADY_MS = 250;

/** The time of the first point from which `points` keep close to `track`, trailing it by `shiftMs`. */
export function settlingTime(points: readonly Point[], track: Track, shiftMs: number): number | undefined {
  let since: number | undefined;
  for (const { timeMs, origin } of points) {
    const expected = track.at(timeMs - shiftMs);
    since = expected && length(subtract(origin, expected)) <= CLOSE_UNITS ? (since ?? timeMs) : undefined;
    if (since !== undefined && timeMs - since >= STEADY_MS) return since;
  }
  return undefined;
}
