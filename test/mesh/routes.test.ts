import { type Endpoint, sameEndpoint } from '../../src/common';
import { Room, UploadLimit, UPLOAD_KBIT } from '../../src/mesh';
import { readToken } from '../../src/mesh/token';
import { CELL_WIDTH, type Datagram, type JoinOptions, meshed, Network, type Player, RELAY, SERVER } from './network';

const isRelay = (endpoint: Endpoint) => sameEndpoint(endpoint, RELAY);
const direct = ({ from, to }: Datagram) => !isRelay(from) && !isRelay(to);
const routes = (a: Player, b: Player) => [a.statusOf(b)?.route, b.statusOf(a)?.route];

/** Both are 25 ms from the relay. */
function match({ directMs = 10, seed = 1, first = {} as JoinOptions, second = {} as JoinOptions } = {}) {
  const network = new Network(seed);
  network.startRelay();
  network.path.conditions = { delayMs: 0 };
  network.holds = (datagram) => (direct(datagram) ? directMs : 25);
  const [a, b] = [network.join(0, first), network.join(1, second)];
  network.announce();
  return { network, a, b };
}

function longestSilence({ poses }: Player, since: number, until: number): number {
  const times = [since, ...poses.map(({ at }) => at).filter((at) => at > since), until];
  return Math.max(...times.slice(1).map((at, i) => at - times[i]));
}

describe('the choice of route', () => {
  test.each([
    [10, 'direct', 20],
    [52, 'direct', 104],
    [70, 'relay', 100],
  ])('%i ms apart: %s', (directMs, route, roundTripMs) => {
    const { network, a, b } = match({ directMs });
    network.run(3000);
    expect(routes(a, b)).toEqual([route, route]);
    expect(a.statusOf(b)).toMatchObject({ roundTripMs: expect.closeTo(roundTripMs, 0), noRoute: null });
  });

  test('with no direct way, poses take the two legs and no longer, and the relay sees none of them', () => {
    const { network, a, b } = match();
    network.blocks = direct;
    expect(network.until(() => meshed(a, b))).toBeLessThan(500);
    a.origin = [123.456, 0, 0];
    network.play();
    network.run(1000);
    expect(new Set(b.poses.map(({ at, pose }) => Math.round(at - pose.commandTime)))).toEqual(new Set([50]));
    const origin = Buffer.from(Float32Array.of(123.456).buffer);
    expect(network.sent.filter(({ data }) => data.includes(origin))).toEqual([]);
  });

  test('a route that becomes the faster takes over, with no pause and no pose out of order', () => {
    const { network, a, b } = match({ directMs: 90 });
    network.play();
    network.run(3000);
    const since = network.now;
    network.holds = (datagram) => (direct(datagram) ? 5 : 25);
    expect(network.until(() => String(routes(a, b)) === 'direct,direct')).toBeLessThan(6000);
    network.run(500);
    expect(longestSilence(b, since, network.now)).toBeLessThanOrEqual(16);
    const times = b.poses.map(({ pose }) => pose.commandTime);
    expect(times).toEqual([...new Set(times)].sort((x, y) => x - y));
  });

  test.each([1, 2])('3%% loss and jitter change nothing in five minutes (seed %i)', (seed) => {
    const { network, a, b } = match({ seed });
    network.run(3000);
    const before = [a.statuses.length, b.statuses.length];
    network.path.conditions = { delayMs: 5, jitterMs: 5, loss: 0.03 };
    network.run(300_000);
    expect([a.statuses.length, b.statuses.length]).toEqual(before);
  });

  test('a stall of the line that both routes share changes nothing', () => {
    const { network, a, b } = match();
    network.run(3000);
    const before = [a.statuses.length, b.statuses.length];
    network.path.hold(1500, network.now);
    network.run(5000);
    expect([a.statuses.length, b.statuses.length]).toEqual(before);
  });

  test('a relay is left alone unless it is named, and never taken for the game server', () => {
    const { network, a, b } = match();
    for (const port of [undefined, SERVER.port]) {
      for (const player of [a, b]) player.do((mesh, now) => mesh.setRelayPort(port, now));
      const since = network.now + 1;
      network.run(10_000);
      expect(network.sent.filter(({ at, to }) => at > since && to.address === SERVER.address)).toEqual([]);
    }
    expect([routes(a, b), network.relay!.census.sidecars]).toEqual([['direct', 'direct'], 0]);
  });
});

describe.each([0, 70, 140, 210])('%i ms into a pulse', (phaseMs) => {
  test.each<[string, number, (network: Network, b: Player) => void, string]>([
    ['the direct route is cut', 10, (network) => (network.blocks = direct), 'relay'],
    [
      'it is cut one way',
      10,
      (network, b) => (network.blocks = (it) => direct(it) && sameEndpoint(it.to, b.endpoint)),
      'relay',
    ],
    ['the relay is killed', 70, (network) => (network.relay = undefined), 'direct'],
  ])('%s: the other carries the poses within 1 s, and the peer stays meshed', (_, directMs, fail, route) => {
    const { network, a, b } = match({ directMs });
    network.run(3000 + phaseMs);
    network.play();
    const since = network.now;
    fail(network, b);
    network.run(5000);
    expect(Math.max(...[a, b].map((player) => longestSilence(player, since, network.now)))).toBeLessThan(1000);
    expect(routes(a, b)).toEqual([route, route]);
    expect([...a.statuses, ...b.statuses].filter(({ meshed }) => !meshed)).toEqual([]);
  });
});

describe('after a failure', () => {
  test.each([1000, 60_000])('of %i ms, the direct route is taken again', (cutMs) => {
    const { network, a, b } = match();
    network.run(3000);
    network.blocks = direct;
    network.run(cutMs);
    expect(routes(a, b)).toEqual(['relay', 'relay']);
    network.blocks = () => false;
    expect(network.until(() => String(routes(a, b)) === 'direct,direct')).toBeLessThan(7500);
  });

  test.each([0, 3000, 60_000])('a relay that is started again after %i ms carries the link again', (downMs) => {
    const { network, a, b } = match({ first: { private: true } });
    network.run(3000);
    network.relay = undefined;
    network.run(downMs);
    network.startRelay();
    network.play();
    expect(network.until(() => a.poses.length > 0 && b.poses.length > 0)).toBeLessThan(downMs ? 3500 : 400);
  });

  test('a goodbye ends both links, and frees the seat', () => {
    const { network, a, b } = match();
    network.run(3000);
    network.blocks = direct;
    b.do((mesh, now) => mesh.close(now));
    network.run(60);
    expect([a.reasonFor(1), network.relay!.census.sidecars, b.mesh.deadline]).toEqual([
      'it has left the mesh',
      1,
      undefined,
    ]);
  });
});

describe('a private sidecar', () => {
  test.each([undefined, new Room(Buffer.alloc(32, 1))])('shows no address, and speaks to the relay alone', (room) => {
    const { network, a, b } = match({ first: { private: true, room }, second: { room } });
    a.do((mesh, now) => mesh.setAddresses([{ address: '192.0.2.1', port: 1 }], now));
    network.play();
    network.run(3000);
    expect([a.mesh.token.length, readToken(a.mesh.token, room)]).toMatchObject([24, { addresses: [] }]);
    expect([routes(a, b), b.statusOf(a)?.isPrivate, a.statusOf(b)?.isPrivate]).toEqual([
      ['relay', 'relay'],
      true,
      false,
    ]);
    expect(b.poses.length).toBeGreaterThan(250);
    expect(network.sent.filter(direct)).toEqual([]);
  });

  test('does not answer a peer who has guessed its address', () => {
    const { network, a, b } = match({ first: { private: true } });
    // The peer's own packets, sent directly as well.
    network.blocks = ({ data, from }) => {
      if (sameEndpoint(from, b.endpoint)) network.after(1, () => a.receive(data.subarray(8), b.endpoint));
      return false;
    };
    network.run(3000);
    expect([meshed(a, b), new Set(a.drops), network.sent.filter(direct)]).toEqual([true, new Set(['stranger']), []]);
  });
});

describe('why there is no route', () => {
  test.each<[string, (network: Network, b: Player) => void]>([
    ['none', (network) => network.players.forEach((it) => it.do((mesh, now) => mesh.setRelayPort(undefined, now)))],
    ['silent', (network) => (network.relay = undefined)],
    ['full', (network) => network.startRelay({ slots: 0 })],
    ['unlisted', (network) => network.startRelay({ players: new Map() })],
    // As with an earlier release.
    ['peer-absent', (_, b) => b.do((mesh, now) => mesh.setRelayPort(undefined, now))],
    ['no-answer', (network) => (network.blocks = ({ data }) => data[1] === 20)],
  ])('relay: %s', (relay, arrange) => {
    const { network, a, b } = match({ first: { private: true } });
    arrange(network, b);
    network.run(20_000);
    expect(a.statuses).toMatchObject([{ meshed: false, route: null, noRoute: { direct: 'we-are-private', relay } }]);
    expect(b.statusOf(a)?.noRoute?.direct).toBe('peer-is-private');
  });

  test('a relay that never answers gets a few small knocks', () => {
    const { network, a, b } = match();
    network.relay = undefined;
    network.run(60_000);
    const knocks = network.sentTo(RELAY).filter(({ from }) => sameEndpoint(from, a.endpoint));
    expect([knocks.length, knocks[0].data.length, routes(a, b)]).toEqual([10, 54, ['direct', 'direct']]);
  });
});

describe('in a crowd', () => {
  /** The others link with the first alone. */
  function star(size: number, kbit: number) {
    const network = new Network();
    network.startRelay();
    const upload = new UploadLimit(kbit);
    const hub = network.join(0, { upload });
    const peers = Array.from({ length: size - 1 }, (_, i) => network.join(i + 1));
    hub.setRoster(network.roster);
    for (const peer of peers) {
      peer.origin = [6.5 * CELL_WIDTH, 0, 0];
      peer.setRoster(
        network.roster.map(([slot, token]) => [
          slot,
          [hub.slot, peer.slot].includes(slot) ? token : token.replace('q1', 'q9'),
        ]),
      );
    }
    network.every(16, () => hub.do(() => upload.charge(50, SERVER)));
    return { network, hub, peers };
  }

  test('of 16, a cut is still mended within 1 s', () => {
    const { network, hub, peers } = star(16, UPLOAD_KBIT.default);
    network.run(5000);
    network.blocks = direct;
    expect(network.until(() => peers.every((peer) => String(routes(hub, peer)) === 'relay,relay'))).toBeLessThan(950);
  });

  test('of 64, the spare links cost no link, even on the lowest upload limit', () => {
    const { network, hub, peers } = star(64, UPLOAD_KBIT.lowest);
    network.run(6000);
    expect(peers.filter((peer) => meshed(hub, peer))).toHaveLength(63);
    network.run(9000);
    const since = network.now;
    network.run(20_000);
    expect(network.players.flatMap(({ statuses }) => statuses).filter(({ at }) => at > since).length).toBe(0);
  });
});
