import { estimateGainMs, serverLagMs, type Vitals } from '../sidecar';
import type { Lag, Peer } from './types';

export function estimateLag(vitals: Vitals, peers: readonly Peer[]): Lag | null {
  const { pingMs, snapshotIntervalMs, maxPackets, mesh } = vitals;
  if (pingMs === undefined || snapshotIntervalMs === undefined) return null;
  const path = { pingMs, snapshotIntervalMs, maxPackets };
  const serverMs = serverLagMs(path);
  const gains = peers.flatMap(({ meshed, roundTripMs }) =>
    mesh && meshed && roundTripMs !== null ? [estimateGainMs(path, roundTripMs, mesh.maxGainMs)] : [],
  );
  if (gains.length === 0) return { serverMs, meshMs: null, gainMs: null };
  const gainMs = Math.round(gains.reduce((sum, gain) => sum + gain) / gains.length);
  return { serverMs, meshMs: serverMs - gainMs, gainMs };
}
