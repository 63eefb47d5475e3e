import { UploadLimit, UPLOAD_KBIT } from '../../src/mesh';
import { CELL_WIDTH, meshed, Network, SERVER } from './network';

/** One player on the lowest upload limit, and 63 hidden ones who link with it alone. */
function star(seed: number) {
  const network = new Network(seed);
  const upload = new UploadLimit(UPLOAD_KBIT.lowest);
  const hub = network.join(0, { upload });
  const peers = Array.from({ length: 63 }, (_, i) => network.join(i + 1));
  hub.setRoster(network.roster);
  for (const peer of peers) {
    peer.origin = [6.5 * CELL_WIDTH, 0, 0];
    peer.setRoster(network.roster.filter(([slot]) => slot === hub.slot || slot === peer.slot));
  }
  network.every(16, () => hub.do(() => upload.charge(50, SERVER)));
  network.every(100, () => {
    for (const player of network.players) {
      const { origin, teleportBit } = player;
      const view = { origin, eye: origin, teleportBit, players: [], spectators: new Set<number>(), spectating: false };
      player.do((mesh, now) => mesh.observe({ ...view, serverTime: now }, now));
    }
  });
  return { network, hub, peers };
}

test('on the lowest limit all 63 links come up, and none starves while frontiers keep breaking', () => {
  const { network, hub, peers } = star(1);
  network.run(4000);
  expect(peers.filter((peer) => meshed(hub, peer))).toHaveLength(63);

  const since = network.now;
  network.every(300, () => (hub.teleportBit = !hub.teleportBit));
  network.run(5000);
  expect(network.players.flatMap(({ statuses }) => statuses).filter(({ at }) => at > since)).toEqual([]);
  const packets = peers.map(({ endpoint }) => network.sentTo(endpoint, since).length);
  expect(Math.min(...packets)).toBeGreaterThan(Math.max(...packets) / 3);
});
