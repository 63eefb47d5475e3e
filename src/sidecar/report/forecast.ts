import type { GameProfile } from '../../profile';
import { DEFAULT_MAX_PACKETS, type View } from '../options';
import { estimateGain, serverLagMs } from './estimate';
import { because, type Outlook } from './outlook';

/** At the stock `snaps 20`. */
const SNAPSHOT_INTERVAL_MS = 50;
/** Two players in one region. */
export const USUAL_PEER_ROUND_TRIP_MS = 10;

export const stockUserinfo = (key: string): string => (key === 'cg_delag' ? '1' : '');

/** What a player would get on a server that they have not joined, if every opponent were a near peer. */
export function forecast(profile: GameProfile, pingMs: number, view: View): { outlook: Outlook; serverLagMs: number } {
  const snapshotIntervalMs = Math.max(SNAPSHOT_INTERVAL_MS, profile.serverFrameMs);
  const path = { pingMs, snapshotIntervalMs, maxPackets: DEFAULT_MAX_PACKETS };
  const aiming = { profile, userinfo: stockUserinfo, view, allPeers: true, hasHeldRockets: false };
  const outlook = obstacleIn(profile) ?? estimateGain(path, aiming, USUAL_PEER_ROUND_TRIP_MS, true);
  return { outlook, serverLagMs: serverLagMs(path) };
}

function obstacleIn({ ban, physics }: GameProfile): Outlook | undefined {
  if (!ban) return physics.synchronous ? because('synchronous') : undefined;
  const outlook = because(ban.cause, ban.value);
  // Only a player gets the message of the day, which may allow it.
  return ban.cause === 'serverinfo-full' ? { ...outlook, gain: null, gainMs: null } : outlook;
}
