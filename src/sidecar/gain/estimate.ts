// How late a peer who is in sight would be drawn. It is worked out, since a measurement would tell who is in sight.
// Each peer's ping and packet rate are taken to be ours: nothing tells us theirs.

import type { Timing } from '../rewind/levers';
import { isWorthDrawing } from '../scene/peer-picture';
import { TRAIL_MS } from '../timeline/free-clock';
import { USUAL_FRAME_MS } from '../upstream/game-pace';
import { usualWaitMs } from '../upstream/turns';

/** The way to the server and back. */
export interface ServerPath {
  readonly pingMs: number;
  readonly snapshotIntervalMs: number;
  readonly maxPackets: number;
}

const behindMs = ({ pingMs, snapshotIntervalMs }: ServerPath): number => pingMs + snapshotIntervalMs + TRAIL_MS;

export const serverLagMs = (path: ServerPath): number =>
  Math.round(behindMs(path) + usualWaitMs(path.maxPackets, path.snapshotIntervalMs));

/** How far ahead of the server a peer may be drawn whom the mesh has `offeredMs` ahead. */
export type GainLimit = (timing: Timing, offeredMs: number) => number;

export function estimateGainMs(path: ServerPath, roundTripMs: number, limit: GainLimit): number {
  const { snapshotIntervalMs } = path;
  // On average a pose waits half a frame to be drawn, and a shot bears the time of the frame before.
  const offeredMs = serverLagMs(path) - (roundTripMs + USUAL_FRAME_MS) / 2;
  const maxGainMs = limit({ shotDelayMs: behindMs(path) + USUAL_FRAME_MS, snapshotIntervalMs }, offeredMs);
  const drawn = isWorthDrawing(offeredMs, maxGainMs, snapshotIntervalMs, false);
  return drawn ? Math.round(Math.min(offeredMs, maxGainMs)) : 0;
}
