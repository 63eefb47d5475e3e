import { sameEndpoint } from '../../src/common';
import { readToken, writeToken, type Token } from '../../src/mesh/token';
import { linkedPair, MAP, meshed, Network, poseAt } from './network';

const seeds = Array.from({ length: 6 }, (_, i) => i + 1);
const NOWHERE = { address: '192.0.2.9', port: 9 };

describe('making a link', () => {
  test('two sidecars that call each other at once link, measure the round trip and carry poses', () => {
    const { network, a, b } = linkedPair();
    expect(a.statuses).toMatchObject([{ slot: 1, meshed: true, reason: undefined }]);
    expect(a.statuses[0].at).toBeLessThanOrEqual(60);
    network.play();
    network.run(5000);
    expect(b.mesh.peers()[0].roundTripMs).toBeCloseTo(20, 0);
    expect(b.poses.length).toBeGreaterThan(610);
    expect(b.poses.at(-1)).toMatchObject({ slot: 0, pose: poseAt(a.origin, b.poses.at(-1)!.at - 10) });
    expect([a.drops, b.drops, a.statuses.length]).toEqual([[], [], 1]);
  });

  test.each(seeds)('it forms and holds under 20%% loss and reordering, and poses stay in order (seed %i)', (seed) => {
    const network = new Network(seed);
    network.path.conditions = { delayMs: 35, jitterMs: 30, loss: 0.2 };
    const [a, b] = [network.join(0), network.join(1)];
    network.announce();
    network.run(30_000);
    expect(meshed(a, b)).toBe(true);
    network.play();
    network.run(1000);
    const times = b.poses.map(({ pose }) => pose.commandTime);
    expect(times.length).toBeGreaterThan(20);
    expect(times).toEqual([...new Set(times)].sort((x, y) => x - y));
  });

  test.each([0, 1, 2, 3, 4, 5, 6])('it survives the loss of packet %i when only one side can call', (lost) => {
    const network = new Network();
    const [a, b] = [network.join(0, { advertise: [] }), network.join(1)];
    network.blocks = () => network.sent.length - 1 === lost;
    network.announce();
    network.run(600);
    expect(meshed(a, b)).toBe(true);
  });

  describe.each([0, 1])('with only slot %i reachable', (reachable) => {
    test.each([0, 1])('slot %i may get the tokens minutes after the other', (late) => {
      const network = new Network();
      const players = [0, 1].map((slot) => network.join(slot, slot === reachable ? {} : { advertise: [NOWHERE] }));
      players[1 - late].setRoster(network.roster);
      network.run(180_000);
      players[late].setRoster(network.roster);
      network.run(100);
      expect(meshed(players[0], players[1])).toBe(true);
    });
  });

  test('of several addresses the one that works is used', () => {
    const network = new Network();
    const endpoint = { address: '2001:db8::5', port: 4000 };
    const [a, b] = [network.join(0, { advertise: [] }), network.join(1, { endpoint, advertise: [NOWHERE, endpoint] })];
    network.announce();
    network.run(10_000);
    expect(meshed(a, b)).toBe(true);
    expect(network.sentTo(NOWHERE)).toHaveLength(4);
  });

  test('a seeded run repeats byte for byte', () => {
    expect(linkedPair(5).network.sent).toEqual(linkedPair(5).network.sent);
  });
});

describe('keeping a link', () => {
  test('an idle link costs one packet a second each way', () => {
    const { network, a, b } = linkedPair();
    network.run(60_000);
    expect(network.sentTo(b.endpoint, 200)).toHaveLength(60);
    expect(a.statuses).toHaveLength(1);
  });

  test('3% loss does not break it in ten minutes', () => {
    const { network, a } = linkedPair();
    network.path.conditions = { delayMs: 25, jitterMs: 5, loss: 0.03 };
    network.run(600_000);
    expect(a.statuses).toHaveLength(1);
  });

  describe.each([
    ['both ways', [0, 1]],
    ['towards the caller', [0]],
    ['towards the called', [1]],
  ])('cut %s', (_, deaf) => {
    test.each([1500, 3900, 6000, 300_000])('for %i ms, it comes back by itself', (duration) => {
      const network = new Network();
      const [a, b] = [network.join(0, { advertise: [] }), network.join(1)];
      network.announce();
      network.run(1234);
      network.blocks = ({ to }) => deaf.some((slot) => sameEndpoint(to, network.players[slot].endpoint));
      network.run(duration);
      if (duration >= 6000) expect([a.reasonFor(1), b.reasonFor(0)]).toEqual(Array(2).fill('it does not answer'));
      network.blocks = () => false;
      network.run(2200);
      expect(meshed(a, b)).toBe(true);
      network.play();
      network.run(200);
      expect(Math.min(a.poses.length, b.poses.length)).toBeGreaterThan(10);
    });
  });

  test('a restarted peer links again, even when its hello outruns its token', () => {
    const { network, a, b } = linkedPair();
    network.remove(b);
    const restarted = network.join(1, { advertise: [] });
    restarted.setRoster(network.roster);
    network.run(100);
    a.setRoster(network.roster);
    network.run(100);
    expect(meshed(a, restarted)).toBe(true);
  });

  test('a peer that forgot us and remembers links again under the same key', () => {
    const { network, a, b } = linkedPair();
    network.play();
    network.run(500);
    b.setRoster([]);
    b.setRoster(network.roster);
    network.run(200);
    const before = b.poses.length;
    network.run(200);
    expect(meshed(a, b)).toBe(true);
    expect(b.poses.length - before).toBe(25);
  });

  test('new addresses under the same key keep the link', () => {
    const { network, a, b } = linkedPair();
    a.setRoster([[1, writeToken({ ...(readToken(b.mesh.token) as Token), addresses: [NOWHERE] })]]);
    network.run(10_000);
    expect([a.statuses.length, network.sentTo(NOWHERE).length]).toEqual([1, 4]);
  });

  test('it follows a peer whose address changes', () => {
    const { network, a, b } = linkedPair();
    network.play();
    network.run(1000);
    b.endpoint = { address: '203.0.113.77', port: 50_000 };
    network.run(1100);
    const before = [a.poses.length, b.poses.length];
    network.run(4000);
    expect([a.poses.length - before[0], b.poses.length - before[1]]).toEqual([500, 500]);
    expect(a.statuses).toHaveLength(1);
  });

  test('a goodbye ends it at once, and nobody calls again', () => {
    const { network, a, b } = linkedPair();
    b.do((mesh, now) => mesh.close(now));
    network.run(11);
    expect(a.reasonFor(1)).toBe('it has left the mesh');
    const sent = network.sent.length;
    network.announce();
    network.run(60_000);
    expect(network.sent).toHaveLength(sent);
  });

  test('an empty roster silences the mesh', () => {
    const { network, a, b } = linkedPair();
    network.play();
    network.run(500);
    a.setRoster([]);
    const since = network.now + 0.1;
    network.run(20_000);
    expect(network.sentTo(b.endpoint, since)).toEqual([]);
    expect([a.mesh.deadline, a.mesh.peers(), a.statuses.at(-1)?.meshed]).toEqual([undefined, [], false]);
  });
});

describe('maps', () => {
  test('poses wait until both have the same one', () => {
    const { network, a, b } = linkedPair();
    b.do((mesh, now) => mesh.setMap(undefined, now));
    network.play();
    network.run(500);
    expect([a.reasonFor(1), b.reasonFor(0)]).toEqual(['it has no map loaded', 'we have no map loaded']);
    b.do((mesh, now) => mesh.setMap({ ...MAP, hash: Buffer.alloc(32, 8) }, now));
    network.run(500);
    expect(a.reasonFor(1)).toBe('it has another version of the map');
    expect([a.mesh.counters.posesSent, b.mesh.counters.posesSent]).toEqual([0, 0]);
    b.do((mesh, now) => mesh.setMap(MAP, now));
    network.run(100);
    expect(meshed(a, b)).toBe(true);
    expect(Math.min(a.poses.length, b.poses.length)).toBeGreaterThan(0);
  });
});
