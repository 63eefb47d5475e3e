import type { Sighting } from '../../src/mesh';
import { Judge } from '../../src/mesh/judge';
import { add, brawl, Duel, type Lie, LIES } from './duel';
import { MAP, poseAt } from './network';

const ROUTES = {
  near: { serverDelay: 25, meshDelay: 3 },
  lossy: { serverDelay: 20, meshDelay: 20, jitter: 10, loss: 0.03 },
  slow: { serverDelay: 10, meshDelay: 140 },
};

describe.each(['baseq3', 'openarena'] as const)('on %s', (game) => {
  test.each([
    ['near', 333],
    ['lossy', 125],
    ['lossy', 30],
    ['slow', 60],
  ] as const)('an honest peer is not caught in a brawl (%s route, %i fps)', (route, fps) => {
    const duel = new Duel({ game, fps, seed: fps, ...ROUTES[route] });
    brawl(duel, 12_000, fps);
    expect(duel.worstMiss).toBeGreaterThan(50);
    expect(duel.caughtAt).toBeUndefined();
    expect(duel.watcher.drops.filter((reason) => reason === 'out-of-reach').length).toBeLessThan(
      duel.watcher.poses.length / 50,
    );
  });

  test('nor is one who races through a brawl at 2000 units a second', () => {
    const duel = new Duel({ game, racing: 2000, serverFrameMs: 25, ...ROUTES.lossy });
    brawl(duel, 8000, 1);
    expect(duel.caughtAt).toBeUndefined();
    expect(duel.watcher.drops.length).toBeLessThan(duel.watcher.poses.length / 10);
  });

  test('nor one who goes from hook to hook', () => {
    const duel = new Duel({ game });
    for (let hooks = 0; hooks < 12; hooks++) {
      duel.hook(hooks % 2 ? 800 : 2000, 400);
      duel.network.run(600);
    }
    expect(duel.worstMiss).toBeGreaterThan(100);
    expect([duel.caughtAt, duel.watcher.drops]).toEqual([undefined, []]);
  });

  test.each<[string, Lie]>([
    ['above its track', (pose) => ({ ...pose, origin: add(pose.origin, [0, 0, 24]) })],
    ['late', LIES['late, with the times of now']],
  ])('a peer who is %s at 2000 units a second is caught within a second', (_, lie) => {
    const duel = Object.assign(new Duel({ game, racing: 2000 }), { lie });
    duel.network.run(1000);
    expect(duel.caughtAt).toBeDefined();
  });

  describe.each(Object.entries(LIES))('a peer %s', (_, lie) => {
    test.each(['near', 'lossy'] as const)('is caught within a second (%s route)', (route) => {
      const duel = new Duel({ game, ...ROUTES[route] });
      duel.lie = lie;
      duel.network.run(1000);
      expect(duel.caughtAt).toBeDefined();
    });

    test('in bursts of 300 ms is caught within a second of lying', () => {
      const duel = new Duel({ game });
      const start = duel.network.now;
      duel.lie = (pose, ago) => ((duel.network.now - start) % 1000 < 300 ? lie(pose, ago) : pose);
      while (duel.caughtAt === undefined && duel.network.now < start + 3000) duel.network.run(100);
      expect(duel.caughtAt).toBeDefined();
    });
  });

  test('a queue that builds up soon after another is no lie', () => {
    for (const pause of [800, 1200, 1600, 2000]) {
      const duel = new Duel({ game, fps: 30 });
      duel.congest(450, 300);
      duel.network.run(pause);
      duel.congest(350, 700);
      duel.network.run(2500);
      expect(duel.caughtAt).toBeUndefined();
    }
  });

  test('a peer that forges only its basis is caught', () => {
    const duel = new Duel({ game });
    duel.lie = (pose) => ({ ...pose, basis: { ...pose.basis, commandTime: pose.basis.commandTime - 150 } });
    duel.network.run(1000);
    expect(duel.caughtAt).toBeDefined();
  });

  test('a peer that dresses its lie as a string of hits is caught later', () => {
    const duel = new Duel({ game });
    duel.lie = (pose) => ({
      ...pose,
      origin: add(pose.origin, [0, pose.basis.serverTime % 100 ? 24 : 40, 0]),
      velocity: add(pose.velocity, [0, 0, 30]),
    });
    duel.network.run(5000);
    expect(duel.caughtAt).toBeDefined();
  });
});

test('a caught peer stays out, under a new key too, until the map ends', () => {
  const duel = new Duel({ game: 'baseq3' });
  const { network, mover, watcher } = duel;
  duel.lie = LIES['beside its track'];
  network.run(1000);
  duel.lie = undefined;
  network.run(3000);
  expect(watcher.poses.at(-1)?.at).toBeLessThanOrEqual(duel.caughtAt!);

  network.remove(mover);
  network.join(mover.slot);
  network.announce();
  network.run(500);
  expect(watcher.reasonFor(mover.slot)).toBe("its positions disagreed with the server's");
  for (const map of [undefined, MAP]) watcher.do((mesh, now) => mesh.setMap(map, now));
  expect(watcher.mesh.isMeshed(mover.slot)).toBe(true);
});

test.each([
  ['sends seldom is not', 160, false],
  ['falls silent is', 8, true],
])('a peer that %s asked for a round trip', (_, intervalMs, asked) => {
  const judge = new Judge();
  const based = (time: number) => poseAt([0, 0, 0], time, { basis: { serverTime: time, commandTime: time - 50 } });
  for (let time = 1000; time <= 1800; time += intervalMs) judge.claim(based(time), time);
  const sighting = { slot: 0, origin: [0, 0, 0], velocity: [0, 0, 0], teleportBit: false } as const;
  judge.sight({ ...sighting, commandTime: undefined, alive: true, disturbed: false }, 1950, 1950);
  expect(judge.wantsRoundTrip).toBe(asked);
});

describe('at once', () => {
  const standing: Sighting = {
    ...{ slot: 0, origin: [0, 0, 0], velocity: [0, 0, 0] },
    ...{ commandTime: 1000, teleportBit: false, alive: true, disturbed: false },
  };

  test('a pose out of reach of the last sighting is dropped, unless a teleport explains it', () => {
    const judge = new Judge();
    judge.sight(standing, 1000, 0);
    expect(judge.claim(poseAt([90, 0, 0], 1010), 10)).toBeUndefined();
    expect(judge.claim(poseAt([400, 0, 0], 1020), 20)).toBe('out-of-reach');
    expect(judge.claim(poseAt([4000, 0, 0], 1030, { teleportBit: true }), 30)).toBeUndefined();
    expect(judge.verdict).toBeUndefined();
  });

  test('a pose is dropped if it is no newer than the last, or if its basis is old or goes back', () => {
    const judge = new Judge();
    const based = (time: number, basis: number) =>
      poseAt([0, 0, 0], time, { basis: { serverTime: basis, commandTime: basis } });
    const poses = [based(1700, 1000), based(1700, 1650), based(1700, 1650), based(1708, 1600), based(1716, 1650)];
    expect(poses.map((pose) => judge.claim(pose, 0))).toEqual([
      'stale-pose',
      undefined,
      'stale-pose',
      'stale-pose',
      undefined,
    ]);
  });
});
