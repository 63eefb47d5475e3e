import type { Visibility } from '../bsp';
import { UPLOAD_KBIT } from '../mesh';
import { MAX_PEER_DELAY_MS } from '../replay';
import { VIEWS } from '../sidecar';
import { type Filter, FILTER_NAMES } from '../virtual';
import { boolean, type Check, check, functionOr, listOf, numberIn, oneOf, text } from './checks';
import { cellsOf } from './maps';
import type { MapCells, MeshOptions } from './types';

const MAX_UPLOAD_KBIT = 1_000_000;

export const MESH_CHECKS: Record<keyof MeshOptions, Check> = {
  peerDelayMs: numberIn(0, MAX_PEER_DELAY_MS),
  jitterMs: numberIn(0, MAX_PEER_DELAY_MS),
  lossPercent: numberIn(0, 100),
  filter: functionOr(FILTER_NAMES),
  view: oneOf(VIEWS),
  maxUploadKbit: numberIn(UPLOAD_KBIT.lowest, MAX_UPLOAD_KBIT),
  seed: check('a number or a string', (value) => typeof value === 'number' || typeof value === 'string'),
  gamePaths: listOf(text),
};

export const faultsOf = ({ jitterMs = 0, lossPercent = 0 }: MeshOptions): { jitterMs: number; loss: number } => ({
  jitterMs,
  loss: lossPercent / 100,
});

/** A user's own filter sees the map as `loadMap` gives it. */
export function filterOf({ filter }: MeshOptions): Filter | undefined {
  if (typeof filter !== 'function') return filter;
  const maps = new WeakMap<Visibility, MapCells>();
  return ({ sender, receiver, visibility, timeMs }) => {
    if (!maps.has(visibility)) maps.set(visibility, cellsOf(visibility));
    const sends = filter({ sender, receiver, map: maps.get(visibility)!, timeMs });
    boolean(sends, "the filter's answer");
    return sends;
  };
}
