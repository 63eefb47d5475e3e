// How late a peer who is in sight would be drawn. It is worked out, since a measurement would tell who is in sight.
// Each peer's ping and packet rate are taken to be ours: nothing tells us theirs.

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

/** A shot bears the time of the frame before. */
export const shotDelayMs = (path: ServerPath): number => behindMs(path) + USUAL_FRAME_MS;

/** `maxGainMs` is what the view allows. */
export function estimateGainMs(path: ServerPath, roundTripMs: number, maxGainMs: number): number {
  // On average a pose waits half a frame to be drawn.
  const offeredMs = serverLagMs(path) - (roundTripMs + USUAL_FRAME_MS) / 2;
  const drawn = isWorthDrawing(offeredMs, maxGainMs, path.snapshotIntervalMs, false);
  return drawn ? Math.round(Math.min(offeredMs, maxGainMs)) : 0;
}
