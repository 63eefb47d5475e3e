import type { Vitals } from '../relay';
import type { Lag, Peer } from './types';

/** A game draws this far behind its snapshots, beyond one interval. */
const TRAIL_MS = 3;
/** A pose waits for the watcher's next frame. This is for 125 frames a second. */
const FRAME_WAIT_MS = 5;
/** For less, the sidecar leaves a peer where the server has it. */
const WORTHWHILE_GAIN_MS = 12;

/** Takes each peer's ping and packet rate to be the same as ours: nothing tells us theirs. */
export function estimateLag(vitals: Vitals, peers: readonly Peer[]): Lag | null {
  const { pingMs, snapshotIntervalMs, maxPackets, mesh } = vitals;
  if (pingMs === undefined || snapshotIntervalMs === undefined) return null;
  const shotDelayMs = pingMs + snapshotIntervalMs + TRAIL_MS;
  // A usercmd also waits half a packet on average.
  const serverMs = Math.round(shotDelayMs + 500 / maxPackets);

  const maxGainMs = mesh?.maxGainMs(shotDelayMs) ?? 0;
  const gains = peers
    .flatMap(({ meshed, roundTripMs }) => (meshed && roundTripMs !== null ? [roundTripMs] : []))
    .map((roundTripMs) => Math.min(maxGainMs, serverMs - roundTripMs / 2 - FRAME_WAIT_MS))
    .map((gain) => (gain < WORTHWHILE_GAIN_MS ? 0 : gain));
  if (gains.length === 0) return { serverMs, meshMs: null, gainMs: null };
  const gainMs = Math.round(gains.reduce((sum, gain) => sum + gain) / gains.length);
  return { serverMs, meshMs: serverMs - gainMs, gainMs };
}
