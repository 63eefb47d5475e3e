import { estimateGainMs, serverLagMs, shotDelayMs, type Vitals } from '../sidecar';
import type { Lag, Peer } from './types';

export function estimateLag(vitals: Vitals, peers: readonly Peer[]): Lag | null {
  const { pingMs, snapshotIntervalMs, maxPackets, mesh } = vitals;
  if (pingMs === undefined || snapshotIntervalMs === undefined) return null;
  const path = { pingMs, snapshotIntervalMs, maxPackets };
  const serverMs = serverLagMs(path);
  const maxGainMs = mesh?.maxGainMs(shotDelayMs(path)) ?? 0;
  const gains = peers.flatMap(({ meshed, roundTripMs }) =>
    meshed && roundTripMs !== null ? [estimateGainMs(path, roundTripMs, maxGainMs)] : [],
  );
  if (gains.length === 0) return { serverMs, meshMs: null, gainMs: null };
  const gainMs = Math.round(gains.reduce((sum, gain) => sum + gain) / gains.length);
  return { serverMs, meshMs: serverMs - gainMs, gainMs };
}
