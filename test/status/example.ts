import type { Peer, Status, Totals } from '../../src/status';
import { because, gaining } from '../../src/sidecar/report/outlook';
import { readName } from '../../src/status/name';

const perSecond: Totals = {
  bytesToServer: 3000,
  bytesFromServer: 2500,
  bytesToPeers: 9000,
  bytesFromPeers: 8000,
  meshPacketsSent: 125,
  meshPacketsSaved: 375,
  realSnapshots: 20,
  insertedSnapshots: 105,
  peerFramesFromMesh: 120,
  peerFramesFromServer: 5,
};

export const peer = (slot: number, name: string, state = gaining(104)): Peer => ({
  slot,
  name: readName(name),
  meshed: state.gain === true,
  reason: state.reason,
  route: state.gain ? 'direct' : null,
  roundTripMs: state.gain ? 6 : null,
  state,
});

export const EXAMPLE: Status = {
  connected: true,
  state: gaining(104),
  question: null,
  server: {
    address: '192.0.2.1:27960',
    name: readName('^1Red ^7Arena'),
    map: 'oa_dm1',
    pingMs: 50,
    snapshotIntervalMs: 50,
  },
  noMesh: null,
  peers: [peer(1, '^2Sarge'), peer(2, 'a"} 1\\', because('peer-silent'))],
  formerPeers: [],
  others: [],
  lag: { serverMs: 111, meshMs: 7, gainMs: 104 },
  delayed: { delayMs: 30_000, totals: perSecond, perSecond, dropped: [{ from: 'mesh', reason: 'replayed', count: 2 }] },
};
