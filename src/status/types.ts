// The status is plain JSON: docs/status.md describes it. What is not known is null.

export interface Name {
  /** Without colour codes, and safe to print. */
  readonly text: string;
  /** The same in runs of one Quake colour, 0 to 7. */
  readonly runs: readonly { readonly text: string; readonly colour: number }[];
}

export interface Peer {
  readonly slot: number;
  readonly name: Name;
  readonly meshed: boolean;
  /** Why the peer is shown through the server. */
  readonly reason: string | null;
  readonly route: 'direct' | 'relay' | null;
  readonly roundTripMs: number | null;
}

/** How late a peer who is in sight would be drawn. An estimate, since a measurement would tell who is in sight. */
export interface Lag {
  readonly serverMs: number;
  /** The mean over meshed peers. */
  readonly meshMs: number | null;
  readonly gainMs: number | null;
}

/** Since the start, over all peers. */
export interface Totals {
  readonly bytesToServer: number;
  readonly bytesFromServer: number;
  readonly bytesToPeers: number;
  readonly bytesFromPeers: number;
  readonly meshPacketsSent: number;
  readonly meshPacketsSaved: number;
  readonly realSnapshots: number;
  readonly insertedSnapshots: number;
  readonly peerFramesFromMesh: number;
  readonly peerFramesFromServer: number;
}

/** Datagrams that were of no use, since the start. */
export interface Dropped {
  /** `game`, `server` or `mesh`. */
  readonly from: string;
  readonly reason: string;
  readonly count: number;
}

export interface Status {
  /** A game is connected through us. */
  readonly connected: boolean;
  readonly server: {
    readonly address: string;
    readonly name: Name | null;
    readonly map: string | null;
    readonly pingMs: number | null;
    readonly snapshotIntervalMs: number | null;
  };
  /** Why we take no part in the mesh. */
  readonly noMesh: string | null;
  /** The players with a sidecar. */
  readonly peers: readonly Peer[];
  /** All other players, and bots. */
  readonly others: readonly Name[];
  readonly lag: Lag | null;
  /** All that follows who sees whom, as it was `delayMs` ago. */
  readonly delayed: {
    readonly delayMs: number;
    readonly totals: Totals;
    readonly perSecond: Totals;
    readonly dropped: readonly Dropped[];
  } | null;
}
