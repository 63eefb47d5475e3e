import { leastGainMs, type Vitals } from '../sidecar';
import type { Lag, Peer } from './types';

/** A game draws this far behind its snapshots, beyond one interval. */
const TRAIL_MS = 3;
/** The usual 125 frames a second. */
const FRAME_MS = 8;

/** Takes each peer's ping and packet rate to be the same as ours: nothing tells us theirs. */
export function estimateLag(vitals: Vitals, peers: readonly Peer[]): Lag | null {
  const { pingMs, snapshotIntervalMs, maxPackets, mesh } = vitals;
  if (pingMs === undefined || snapshotIntervalMs === undefined) return null;
  const behindMs = pingMs + snapshotIntervalMs + TRAIL_MS;
  // On average a usercmd waits half a packet to leave, and a pose half a frame to be drawn.
  const serverMs = Math.round(behindMs + 500 / maxPackets);
  // A shot bears the time of the frame before.
  const maxGainMs = mesh?.maxGainMs(behindMs + FRAME_MS) ?? 0;

  const gains = peers
    .flatMap(({ meshed, roundTripMs }) => (meshed && roundTripMs !== null ? [roundTripMs] : []))
    .map((roundTripMs) => Math.min(maxGainMs, serverMs - (roundTripMs + FRAME_MS) / 2))
    .map((gain) => (gain < leastGainMs(snapshotIntervalMs) ? 0 : gain));
  if (gains.length === 0) return { serverMs, meshMs: null, gainMs: null };
  const gainMs = Math.round(gains.reduce((sum, gain) => sum + gain) / gains.length);
  return { serverMs, meshMs: serverMs - gainMs, gainMs };
}
