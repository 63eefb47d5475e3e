// Wi-Fi and shared lines hold packets back, and let them go in a burst.

import { Arena } from '../../src/arena';
import { strafe } from '../../src/player';
import { bothWays, type Participant, type Route, simulate, type Simulation } from '../../src/sim';
import { lerp, mean } from '../../src/common';
import { expectMesh, framesOver, joinDuel, lagOver, meshFrames, said, startDuel, type Duel, WARM_UP_MS } from './duel';

/** Holds the routes for 100 to 300 ms, every 0.7 to 2 s. */
function stallOver(sim: Simulation, routes: readonly Route[], ms: number): void {
  const random = sim.random.fork('stalls');
  for (const end = sim.now + ms; sim.now < end; sim.run(random.between(700, 2000))) {
    const heldMs = random.between(100, 300);
    for (const route of routes) route.hold(heldMs);
  }
}

const linkOf = ({ routes }: Participant): Route[] => [routes.up, routes.down];

test.each<[string, (sim: Simulation, duel: Duel) => Route[]]>([
  ['server traffic', (_, { mover }) => linkOf(mover)],
  ['whole line', (sim, { mover, watcher }) => [...linkOf(mover), sim.route(mover, watcher), sim.route(watcher, mover)]],
])('on OpenArena a peer whose %s stalls stays trusted, and drawn from the mesh', (_, routesOf) => {
  simulate({ seed: 1, server: { game: 'openarena' } }, (sim) => {
    const duel = startDuel(sim, { fps: 60 }, { fps: 30 });
    const before = meshFrames(duel.watcher);
    stallOver(sim, routesOf(sim, duel), 12_000);
    expect(said(duel.watcher, 'peer').at(-1)).toMatch(/^mover( is meshed|: about)/);
    expect(meshFrames(duel.watcher) - before).toBeGreaterThan(0.75 * 12 * 30);
  });
});

// The game's own clock makes them: a frame of 8 ms draws 9 ms of a stretch on which the server shows 56 ms in 50.
test('a mover without a sidecar has the same bad frames either way, however often the watcher sends', () => {
  const { plain, meshed } = bothWays({ seed: 1 }, (sim) => {
    const duel = joinDuel(sim, { sidecar: false }, { sidecar: {} });
    sim.run(WARM_UP_MS);
    return lagOver(sim, duel, 5000);
  });
  expect(plain.badShare).toBeGreaterThan(0);
  expect(meshed.badShare).toBe(plain.badShare);
});

test("on an even link, a plain player in sight costs no gain while the game's clock settles", () =>
  simulate({ seed: 1 }, (sim) => {
    const origin = lerp(Arena.duel[0].origin, Arena.duel[1].origin, 0.5);
    sim.join({ name: 'plain', start: { origin, yaw: 0 }, fps: 30, sidecar: false });
    const { watcher } = joinDuel(sim);
    expectMesh(sim, watcher, WARM_UP_MS);
  }));

describe('with 0 to 80 ms of jitter on the downlink', () => {
  const jitter = { delayMs: 65, jitterMs: 40 };

  test("the held clock follows the plain game's back, and a peer is still drawn from the mesh", () => {
    const { plain, meshed } = bothWays({ seed: 1 }, (sim) => {
      const { watcher } = startDuel(sim, { fps: 30 }, { fps: 125 });
      watcher.routes.down.change(jitter);
      sim.run(8000 - sim.now);
      const before = meshFrames(watcher);
      const frames = framesOver(sim, watcher, 8000);
      return { clock: mean(frames.map(({ time, now }) => time - now)), fromMesh: meshFrames(watcher) - before };
    });
    expect(Math.abs(meshed.clock - plain.clock)).toBeLessThan(8);
    expect(meshed.fromMesh).toBeGreaterThan(0.9 * 8 * 125);
  });

  // Even where nothing is inserted, one seed's counts differ by a quarter either way, as the frames fall.
  test('a plain player has about as many bad frames as without us, though a peer is in sight', () => {
    const runs = [1, 2, 3, 4].map((seed) =>
      bothWays({ seed }, (sim) => {
        const { watcher } = joinDuel(sim, { fps: 30 }, { fps: 125 });
        const start = { origin: lerp(Arena.duel[0].origin, Arena.duel[1].origin, 0.5), yaw: 90 };
        const script = strafe(sim.random.fork('plain'));
        const mover = sim.join({ name: 'plain', start, script, records: true, sidecar: false });
        watcher.routes.down.change(jitter);
        sim.run(6000);
        return lagOver(sim, { mover, watcher }, 10_000).badShare;
      }),
    );
    expect(mean(runs.map(({ meshed }) => meshed))).toBeLessThan(1.2 * mean(runs.map(({ plain }) => plain)));
  });

  test('real snapshots pass as they are while a plain player is in sight', () => {
    simulate({ seed: 1 }, (sim) => {
      const { watcher } = startDuel(sim, { fps: 30 });
      const origin = lerp(Arena.duel[0].origin, Arena.duel[1].origin, 0.5);
      const plainPlayer = sim.join({ name: 'plain', start: { origin, yaw: 0 }, fps: 30, sidecar: false });
      watcher.routes.down.change(jitter);
      sim.run(3000);
      const { counters } = watcher.sidecar!;
      const before = counters.insertedSnapshots;
      sim.run(8000);
      expect(counters.insertedSnapshots).toBe(before);

      plainPlayer.disconnect();
      expectMesh(sim, watcher);
    });
  });
});
