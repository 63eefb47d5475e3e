import type { Route } from '../../mesh';
import type { Outlook } from './outlook';

export interface PeerReport {
  readonly slot: number;
  /** As the server sent it: with colour codes, and not safe to print. So are the other names here. */
  readonly name: string;
  /** The link works. There may still be no gain. */
  readonly meshed: boolean;
  readonly route: Route | null;
  readonly roundTripMs: number | undefined;
  readonly outlook: Outlook;
}

/** All that a player may be told of a connection. Nothing in it follows who is in sight. */
export interface Report {
  /** Both the game and the server answer. */
  readonly connected: boolean;
  readonly outlook: Outlook;
  readonly hostname?: string;
  readonly map?: string;
  readonly pingMs?: number;
  readonly snapshotIntervalMs?: number;
  /** How late a peer would be drawn without us. */
  readonly serverLagMs?: number;
  /** The players who show a sidecar. */
  readonly peers: readonly PeerReport[];
  /** Those who did so earlier. */
  readonly formerPeers: readonly PeerReport[];
  /** All other players, and bots. */
  readonly others: readonly { readonly slot: number; readonly name: string }[];
}

/** Of a connection that has not begun, or is over. */
export const bareReport = (outlook: Outlook): Report => ({
  connected: false,
  outlook,
  peers: [],
  formerPeers: [],
  others: [],
});
