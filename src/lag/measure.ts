import { badFrames, bestShift } from './alignment';
import { type DrawnFrame, drawnFrames } from './drawn';
import { reactions } from './reaction';
import type { Recording } from './recording';
import { lastUpTo } from './track';
import { trueTrack } from './truth';

export interface Window {
  readonly fromMs: number;
  readonly toMs: number;
}

export interface Lag {
  /** The time shift that best aligns the track on the watcher's screen with that on the mover's own. */
  readonly displayLagMs: number;
  /** The mean time from a key change to the first frame drawn from data that shows it. NaN if there was none to time. */
  readonly reactionMs: number;
  /** The share of frames that freeze or jump. */
  readonly badShare: number;
  /** How many frames and key changes the figures rest on. */
  readonly frames: number;
  readonly keyChanges: number;
}

const ALWAYS: Window = { fromMs: -Infinity, toMs: Infinity };

/**
 * How late the watcher sees the mover, from the two clients' packets alone. Both recordings are taken at the clients,
 * on one clock. Undefined if the watcher never saw the mover move. `counts` chooses among the frames.
 */
export function measureLag(
  watcher: Recording,
  mover: Recording,
  window = ALWAYS,
  counts: (frame: DrawnFrame) => boolean = () => true,
): Lag | undefined {
  const slot = mover.levels.at(0)?.clientNum;
  if (slot === undefined) return undefined;
  const inWindow = ({ timeMs }: { timeMs: number }): boolean => timeMs >= window.fromMs && timeMs <= window.toMs;
  const drawn = drawnFrames(watcher, slot);
  const watched = drawn.filter((frame) => inWindow(frame) && counts(frame));
  const truth = trueTrack(mover);

  const displayLagMs = bestShift(watched, truth);
  if (displayLagMs === undefined) return undefined;
  const timed = mover.levels
    .flatMap((level) => reactions(level, drawn, displayLagMs))
    .filter((change) => inWindow(change) && counts(drawn[lastUpTo(drawn, change.timeMs, ({ timeMs }) => timeMs)]));
  const { judged, freezes, jumps } = badFrames(watched, truth, [displayLagMs]);
  return {
    displayLagMs,
    reactionMs: timed.reduce((sum, { reactionMs }) => sum + reactionMs, 0) / timed.length,
    badShare: (freezes.length + jumps.length) / judged,
    frames: judged,
    keyChanges: timed.length,
  };
}
