import type { Party, RealPair } from '../inspect';
import type { Lag as MeasuredLag } from '../lag';
import type { Lag, Pair, PairLag } from './types';

const rounded = (value: number, digits: number): number | null =>
  Number.isFinite(value) ? +value.toFixed(digits) : null;

export const lagOf = ({ displayLagMs, reactionMs, badShare }: MeasuredLag): Lag => ({
  displayLagMs: rounded(displayLagMs, 1),
  reactionMs: rounded(reactionMs, 1),
  badShare: rounded(badShare, 4),
});

export const pairOf = (watcher: Party, mover: Party): Pair => ({
  watcher: watcher.clientNum,
  mover: mover.clientNum,
  watcherName: watcher.name,
  moverName: mover.name,
});

export const pairLagOf = (pair: RealPair): PairLag => ({ ...pairOf(pair.watcher, pair.mover), ...lagOf(pair) });
