import { mean } from '../../src/common';
import { badFrames, drawnFrames, trueTrack } from '../../src/lag';
import { bothWays, simulate, type Simulation, type SimulationOptions } from '../../src/sim';
import {
  type Duel,
  expectMesh,
  expectPlaying,
  framesOver,
  joinDuel,
  lagOver,
  meshFrames,
  type Settings,
  startDuel,
  WARM_UP_MS,
} from './duel';

/** The means of three runs: lag and reaction as shares of the plain game's, and the bad frames of both. */
function compare(options: Omit<SimulationOptions, 'seed'>, settings: Settings) {
  const runs = [1, 2, 3].map((seed) =>
    bothWays({ ...options, seed }, (sim) => {
      const duel = joinDuel(sim, settings);
      expectPlaying(sim, duel.mover, duel.watcher);
      sim.run(WARM_UP_MS);
      return lagOver(sim, duel, 4000);
    }),
  );
  const of = (way: 'plain' | 'meshed', figure: 'displayLagMs' | 'reactionMs' | 'badShare'): number =>
    mean(runs.map((run) => run[way][figure]));
  return {
    lag: of('meshed', 'displayLagMs') / of('plain', 'displayLagMs'),
    reaction: of('meshed', 'reactionMs') / of('plain', 'reactionMs'),
    bad: of('meshed', 'badShare'),
    plainBad: of('plain', 'badShare'),
  };
}

/** Frames of the next `ms` that freeze or jump, at whichever lag from the mesh's to the server's fits each best. */
function badFramesOver(sim: Simulation, { mover, watcher }: Duel, ms: number): number {
  const from = sim.now;
  sim.run(ms + 300);
  const drawn = drawnFrames(watcher.recording, mover.game.clientNum!);
  const watched = drawn.filter(({ timeMs }) => timeMs >= from && timeMs <= from + ms);
  const lags = Array.from({ length: 16 }, (_, i) => 10 * i);
  const { judged, freezes, jumps } = badFrames(watched, trueTrack(mover.recording), lags);
  expect(judged).toBeGreaterThan(ms / 10);
  return freezes.length + jumps.length;
}

test('with jitter and loss on every path, lag and reaction are at most half', () => {
  const link = { delayMs: 25, jitterMs: 5, loss: 0.03 };
  const { lag, reaction, bad, plainBad } = compare({ peers: link }, { link });
  expect(lag).toBeLessThanOrEqual(0.5);
  expect(reaction).toBeLessThanOrEqual(0.5);
  expect(bad).toBeLessThanOrEqual(Math.max(plainBad, 0.01));
});

test("a peer at the server's own 20 frames a second is drawn sooner, and smoothly", () => {
  const { plain, meshed } = bothWays({ seed: 1 }, (sim) =>
    lagOver(sim, startDuel(sim, { fps: 20 }, { fps: 125 }), 8000),
  );
  expect(meshed.displayLagMs).toBeLessThan(plain.displayLagMs / 2);
  expect(meshed.badShare).toBeLessThanOrEqual(Math.max(plain.badShare, 0.005));
});

test("a mesh route that is slower than the server's does no harm", () => {
  const { lag, reaction, bad, plainBad } = compare({ peers: { delayMs: 140 } }, { link: { delayMs: 10 } });
  expect(lag).toBeLessThanOrEqual(1);
  expect(reaction).toBeLessThanOrEqual(1);
  expect(bad).toBeLessThanOrEqual(plainBad);
});

test('the gain does not rest on timers finer than 15.6 ms', () => {
  const { lag, reaction, bad } = compare({}, { sidecar: { timerMs: 15.6 } });
  expect(lag).toBeLessThanOrEqual(0.12);
  expect(reaction).toBeLessThanOrEqual(0.12);
  expect(bad).toBeLessThan(0.01);
});

test.each(['towards the watcher', 'both ways'])('a mesh cut %s hands over to the server, and heals', (which) => {
  simulate({ seed: 4 }, (sim) => {
    const duel = startDuel(sim);
    const { mover, watcher } = duel;
    const routes = [sim.route(mover, watcher), ...(which === 'both ways' ? [sim.route(watcher, mover)] : [])];
    sim.run(500);
    for (const route of routes) route.change({ cut: true });
    let framesAtDeadline = 0;
    sim.after(250, () => (framesAtDeadline = meshFrames(watcher)));
    expect(badFramesOver(sim, duel, 1000)).toBe(0);
    sim.run(4000);
    expect(meshFrames(watcher)).toBe(framesAtDeadline);
    expect(watcher.isMeshedWith(mover)).toBe(false);

    for (const route of routes) route.restore();
    expectMesh(sim, watcher);
  });
});

test("a peer's sidecar is killed, and started again", () => {
  simulate({ seed: 5 }, (sim) => {
    const { mover, watcher } = startDuel(sim);
    mover.stopSidecar('kill');
    const frames = framesOver(sim, watcher, 3000);
    const steps = frames.slice(1).map(({ time }, i) => time - frames[i].time);
    // The game's own nudges are all that its clock may show.
    expect(Math.min(...steps)).toBeGreaterThanOrEqual(6);
    expect(Math.max(...steps)).toBeLessThanOrEqual(9);
    expect(watcher.game.snapshotsLost).toBe(0);

    mover.startSidecar();
    mover.restartGame();
    expectPlaying(sim, mover, watcher);
    expectMesh(sim, watcher);
  });
});
