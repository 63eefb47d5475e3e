import { Homes, type Router, STUN } from './homes';
import { type Datagram, meshed, type Player } from './network';

const seeds = [1, 2, 3, 4, 5];
const DATA = 4;

/** Homes 60 ms apart and back. The second player enters as this returns. */
function match(seed: number, routers: (homes: Homes) => (Router | undefined)[], ipv6 = false, relay = false) {
  const homes = new Homes(seed);
  if (relay) homes.startRelay();
  homes.path.conditions = { delayMs: 30, jitterMs: 5 };
  const [first, second] = routers(homes);
  const a = homes.start(first, { ipv6, serverDelay: 10 + 150 * homes.random.next() });
  const b = homes.start(second, { ipv6, serverDelay: 10 + 150 * homes.random.next() });
  homes.run(1000);
  homes.enter(a);
  homes.run(5000 * homes.random.next());
  homes.enter(b, 3000 * homes.random.next());
  return { homes, a, b, first: first!, second: second! };
}

const two = (kind: Parameters<Homes['router']>[0]) => (homes: Homes) => [homes.router(kind), homes.router(kind)];
const betweenPeers = ({ from, to }: Datagram) => from.address !== STUN.address && to.address !== STUN.address;
const overIPv6 = ({ to }: Datagram) => to.address.includes(':');

/** The server's clock, without the cost of playing. */
function showServerTime(homes: Homes): void {
  const view = { spectators: new Set<number>(), spectating: true, teleportBit: false, players: [] };
  for (const { origin, mesh } of homes.players) {
    const serverTime = 123_456 + homes.now - 100 * homes.random.next();
    mesh.observe({ ...view, origin, eye: origin, serverTime }, homes.now);
  }
}

function posesFlow(homes: Homes, ...players: Player[]): () => boolean {
  return () => players.every(({ poses }) => homes.now - (poses.at(-1)?.at ?? -Infinity) < 50);
}

describe.each(seeds)('a link forms within 3 s of the second player entering (seed %i)', (seed) => {
  test.each<[string, (homes: Homes) => (Router | undefined)[], boolean?]>([
    ['between ordinary routers', two('ordinary')],
    ['between routers where an early packet would take the port', two('lax')],
    ['behind one router with no hairpin', (homes) => Array(2).fill(homes.router())],
    ['from random ports to a reachable player', (homes) => [homes.router('random ports'), undefined]],
    ['from a reachable player to random ports', (homes) => [undefined, homes.router('random ports')]],
    ['over IPv6 with stateful firewalls', two('random ports'), true],
  ])('%s', (...[, routers, ipv6]) => {
    const { homes, a, b } = match(seed, routers, ipv6);
    expect(homes.until(() => meshed(a, b))).toBeLessThan(3000);
    homes.run(10_000);
    expect([meshed(a, b), homes.tokens.length]).toEqual([true, 2]);
  });
});

describe('with no way between them', () => {
  test.each(['random ports', 'ordinary'] as const)('%s: one reason, and probes within the budget', (kind) => {
    const { homes, a, b, first } = match(1, two(kind));
    if (kind === 'ordinary') homes.blocks = betweenPeers;
    homes.run(600_000);
    for (const { statuses } of [a, b]) expect(statuses).toMatchObject([{ reason: 'it does not answer' }]);
    const probes = homes.sent.filter((it) => betweenPeers(it) && it.from.address === first.address);
    expect(probes.filter(({ hops }) => !hops).length).toBeLessThanOrEqual(7 + 600 / 40);
    expect(probes.filter(({ hops }) => hops).length).toBeLessThanOrEqual(1 + 600 / 40);
  });

  test.each(['ordinary', 'lax'] as const)('%s: a way that opens minutes later is found in the next round', (kind) => {
    const { homes, a, b } = match(2, two(kind));
    showServerTime(homes);
    homes.blocks = betweenPeers;
    homes.run(200_000);
    homes.blocks = () => false;
    expect(homes.until(() => meshed(a, b), 60_000)).toBeLessThan(41_000);
  });

  test('a port that was taken all the same is free again two rounds later', () => {
    const { homes, a, b, first, second } = match(3, two('lax'));
    showServerTime(homes);
    first.in(
      { address: second.address, port: b.endpoint.port },
      { address: first.address, port: a.endpoint.port },
      homes.now,
    );
    homes.run(25_000);
    expect(meshed(a, b)).toBe(false);
    expect(homes.until(() => meshed(a, b), 100_000)).toBeLessThan(90_000);
  });
});

describe('mappings stay', () => {
  test('while there is no peer yet', () => {
    const homes = new Homes();
    const a = homes.start(homes.router('random ports'));
    homes.run(1000);
    homes.enter(a);
    homes.run(600_000);
    expect(homes.tokens).toHaveLength(1);
    expect(homes.sentTo(STUN).length).toBeLessThanOrEqual(1 + 600 / 15);
  });

  test('behind a frontier', () => {
    const { homes, a, b } = match(1, two('ordinary'));
    b.origin = [9500, 0, 0];
    homes.play();
    homes.run(70_000);
    expect(a.mesh.counters.framesSilent).toBeGreaterThan(8000);
    b.origin = a.origin;
    expect(homes.until(posesFlow(homes, a, b))).toBeLessThan(200);
    expect(a.statuses).toHaveLength(1);
  });
});

describe('when a mapping changes in mid-match', () => {
  const changes: Record<string, (first: Router, second: Router) => void> = {
    'the port': (first) => first.remap(),
    'the address': (_, second) => {
      second.remap();
      second.address = '192.0.2.99';
    },
    'both ports': (...routers) => routers.forEach((router) => router.remap()),
  };

  test.each(Object.keys(changes).flatMap((what) => seeds.slice(0, 3).map((seed) => [what, seed] as const)))(
    '%s: poses flow again within 5 s (seed %i)',
    (what, seed) => {
      const { homes, a, b, first, second } = match(seed, two('ordinary'));
      homes.run(4000 + 1000 * homes.random.next());
      homes.play();
      changes[what](first, second);
      homes.run(500);
      expect([a.poses, b.poses]).toEqual([[], []]);
      expect(500 + homes.until(posesFlow(homes, a, b))).toBeLessThan(5000);
      expect(homes.tokens).toHaveLength(what === 'both ports' ? 4 : 3);
    },
  );

  test.each(Object.keys(changes).flatMap((what) => seeds.slice(0, 3).map((seed) => [what, seed] as const)))(
    '%s, between routers where an early packet takes the port: within 5 s too (seed %i)',
    (what, seed) => {
      const { homes, a, b, first, second } = match(seed, two('lax'));
      homes.run(4000 + 1000 * homes.random.next());
      homes.play();
      // The second time, the spare port is the one that is spoilt.
      for (let times = 0; times < 2; times++) {
        changes[what](first, second);
        homes.run(500);
        expect(500 + homes.until(posesFlow(homes, a, b))).toBeLessThan(5000);
        homes.run(1000);
      }
      expect(homes.tokens.length).toBe(what === 'both ports' ? 6 : 4);
    },
  );

  test('just before STUN is asked anyway, when no link has been missed yet', () => {
    const { homes, a, b, first } = match(1, two('lax'));
    homes.run(29_900 - homes.now);
    homes.play();
    first.remap();
    homes.run(500);
    expect(homes.until(posesFlow(homes, a, b))).toBeLessThan(1500);
  });

  test.each(['lax', 'random ports'] as const)('%s: with a relay, within 1 s', (kind) => {
    const { homes, a, b, first } = match(1, two(kind), false, true);
    homes.run(5000);
    homes.play();
    first.remap();
    homes.run(150);
    expect(150 + homes.until(posesFlow(homes, a, b))).toBeLessThan(1000);
    homes.run(12_000);
    expect([a.statusOf(b)?.route, b.statusOf(a)?.route]).toEqual(Array(2).fill(kind === 'lax' ? 'direct' : 'relay'));
    expect([...a.statuses, ...b.statuses].filter(({ meshed }) => !meshed)).toEqual([]);
  });

  test('a reachable peer follows at once', () => {
    const { homes, a, b, first } = match(1, (it) => [it.router('random ports'), undefined]);
    homes.run(5000);
    homes.play();
    homes.run(500);
    first.remap();
    homes.run(100);
    expect(homes.until(posesFlow(homes, a, b))).toBeLessThan(100);
    homes.run(16_000);
    expect([homes.tokens.length, a.statuses.length, b.statuses.length]).toEqual([3, 1, 1]);
  });

  test('a router that never holds still costs the server a token a minute', () => {
    const { homes, first } = match(1, two('ordinary'));
    homes.every(3000, () => first.remap());
    homes.run(300_000);
    expect(homes.tokens.filter(([slot]) => slot === 0).length).toBeLessThanOrEqual(4 + 5);
  });
});

describe('of two working routes', () => {
  const usedSince = (homes: Homes, since: number) =>
    homes.sent.filter((it) => it.at > since && it.data[1] === DATA && betweenPeers(it));

  test.each(seeds.flatMap((seed) => [[true, seed] as const, [false, seed] as const]))(
    'both ends settle on the faster (IPv6: %s, seed %i)',
    (ipv6IsFaster, seed) => {
      const { homes, a, b } = match(seed, two('ordinary'), true);
      homes.holds = (datagram) => (overIPv6(datagram) === ipv6IsFaster ? 0 : 20);
      homes.run(5000);
      const since = homes.now;
      homes.run(10_000);
      expect(new Set(usedSince(homes, since).map(overIPv6))).toEqual(new Set([ipv6IsFaster]));
      for (const { mesh } of [a, b]) expect(mesh.peers()[0].roundTripMs).toBeLessThan(70);
      expect(a.statuses).toHaveLength(1);
    },
  );

  test('one that becomes the faster is taken in the next round', () => {
    const { homes, a } = match(1, two('ordinary'), true);
    homes.holds = (datagram) => (overIPv6(datagram) ? 0 : 20);
    homes.run(10_000);
    homes.holds = (datagram) => (overIPv6(datagram) ? 20 : 0);
    homes.run(45_000);
    expect(a.mesh.peers()[0].roundTripMs).toBeLessThan(70);
  });

  test('the other takes over within 5 s when one fails', () => {
    const { homes, a, b } = match(1, two('ordinary'), true);
    homes.holds = (datagram) => (overIPv6(datagram) ? 0 : 20);
    homes.run(10_000);
    homes.blocks = overIPv6;
    homes.play();
    expect(homes.until(posesFlow(homes, a, b))).toBeLessThan(5000);
  });
});
