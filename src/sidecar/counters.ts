export class Counters {
  /** Snapshots from the server. */
  realSnapshots = 0;
  /** Snapshots to the game that only repeat a real one's entities. */
  insertedSnapshots = 0;
  meshPacketsSent = 0;
  /** Packets to peers that an agreed frontier made unnecessary. */
  meshPacketsSaved = 0;
  /** Client frames in which a living, meshed peer was in the snapshot, by where its position came from. */
  peerFramesFromMesh = 0;
  peerFramesFromServer = 0;
  /** Of UDP payload. From peers, only what was of use. */
  readonly bytes = { toServer: 0, fromServer: 0, toPeers: 0, fromPeers: 0 };
  /** Datagrams that were dropped, by source and reason. */
  readonly dropped = new Map<string, number>();

  drop(source: 'game' | 'server' | 'mesh', reason: string): void {
    const key = `${source}: ${reason}`;
    this.dropped.set(key, (this.dropped.get(key) ?? 0) + 1);
  }
}
