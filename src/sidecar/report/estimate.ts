// How late a peer who is in sight would be drawn. It is worked out, since a measurement would tell who is in sight.
// Each peer's ping and packet rate are taken to be ours: nothing tells us theirs.

import type { GameProfile } from '../../profile';
import type { View } from '../options';
import { Levers } from '../rewind/levers';
import { isWorthDrawing } from '../scene/peer-picture';
import { TRAIL_MS } from '../timeline/free-clock';
import { USUAL_FRAME_MS } from '../upstream/game-pace';
import { usualWaitMs } from '../upstream/turns';
import { because, gaining, type Outlook } from './outlook';

/** The way to the server and back. */
export interface ServerPath {
  readonly pingMs: number;
  readonly snapshotIntervalMs: number;
  readonly maxPackets: number;
}

/** What limits how far ahead of the server a peer may be drawn. */
export interface Aiming {
  readonly profile: GameProfile;
  readonly userinfo: (key: string) => string;
  readonly view: View;
  /** Every opponent is a meshed peer. */
  readonly allPeers: boolean;
  readonly hasHeldRockets: boolean;
}

const behindMs = ({ pingMs, snapshotIntervalMs }: ServerPath): number => pingMs + snapshotIntervalMs + TRAIL_MS;

export const serverLagMs = (path: ServerPath): number =>
  Math.round(behindMs(path) + usualWaitMs(path.maxPackets, path.snapshotIntervalMs));

/** Against a meshed peer who is in play. */
export function estimateGain(path: ServerPath, aiming: Aiming, roundTripMs: number, isOpponent: boolean): Outlook {
  const { snapshotIntervalMs } = path;
  // On average a pose waits half a frame to be drawn, and a shot bears the time of the frame before.
  const offeredMs = serverLagMs(path) - (roundTripMs + USUAL_FRAME_MS) / 2;
  const timing = { shotDelayMs: behindMs(path) + USUAL_FRAME_MS, snapshotIntervalMs };
  const levers = new Levers(aiming.profile, aiming.userinfo, aiming.view, timing);
  const gainUnder = (maxGainMs: number): number =>
    isWorthDrawing(offeredMs, maxGainMs, snapshotIntervalMs, false) ? Math.round(Math.min(offeredMs, maxGainMs)) : 0;

  const mayShift = aiming.allPeers && !(aiming.hasHeldRockets && levers.shiftSpoilsRocketJumps);
  const gainMs = gainUnder(isOpponent ? levers.usualMaxGainMs(offeredMs, mayShift) : levers.unrewoundGainMs);
  if (gainMs > 0) return gaining(gainMs);
  if (gainUnder(Infinity) === 0) return because('slow-route');
  if (gainUnder(levers.unrewoundGainMs) === 0) return because('near-server');
  return because(
    !aiming.allPeers && gainUnder(levers.usualMaxGainMs(offeredMs, true)) > 0 ? 'rewinds-mixed' : 'rewinds',
  );
}
