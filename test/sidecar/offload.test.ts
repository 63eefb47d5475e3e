import { Arena } from '../../src/arena';
import { mean } from '../../src/common';
import { bothWays, type Participant, type Simulation, simulate } from '../../src/sim';
import { framesOver, lagOver, startDuel } from '../sim/duel';

const OFFLOAD = { sidecar: { offload: true } };
const UNTIL_THINNED_MS = 4000;

function snapshotsIn(sim: Simulation, { sidecar }: Participant, ms: number): number {
  const before = sidecar!.counters.realSnapshots;
  sim.run(ms);
  return sidecar!.counters.realSnapshots - before;
}

test("the server sends less, while the peer is as fresh and the game's clock stays put", () => {
  const { plain, meshed } = bothWays({ seed: 1 }, (sim) => {
    const duel = startDuel(sim, OFFLOAD);
    const { watcher } = duel;
    sim.run(UNTIL_THINNED_MS);
    const before = watcher.routes.down.sent.bytes;
    const lag = lagOver(sim, duel, 2500);
    const bytes = watcher.routes.down.sent.bytes - before;
    return { ...lag, bytes, clock: mean(framesOver(sim, watcher, 500).map(({ time, now }) => time - now)) };
  });
  expect(meshed.bytes).toBeLessThan(0.65 * plain.bytes);
  expect(meshed.displayLagMs).toBeLessThan(0.5 * plain.displayLagMs);
  expect(meshed.reactionMs).toBeLessThan(0.5 * plain.reactionMs);
  expect(meshed.badShare).toBeLessThan(0.01);
  expect(Math.abs(meshed.clock - plain.clock)).toBeLessThan(10);
});

test('the full rate comes back for a plain player in sight, and a chat line right then is not swallowed', () => {
  simulate({ seed: 2 }, (sim) => {
    const { mover, watcher } = startDuel(sim, { ...OFFLOAD, fps: 60 });
    sim.run(UNTIL_THINNED_MS);
    expect(snapshotsIn(sim, watcher, 1000)).toBe(10);

    const start = { origin: Arena.rooms.hall, yaw: 0 };
    const stranger = sim.join({ name: 'stranger', start, sidecar: false, fps: 60 });
    sim.until(() => stranger.playing);
    sim.run(300);
    watcher.game.command('say hello');
    expect(snapshotsIn(sim, watcher, 2000)).toBe(40);
    expect(mover.commands.join()).toContain('hello');
  });
});

test('the full rate comes back when the mesh is cut, and goes again when it heals', () => {
  simulate({ seed: 3 }, (sim) => {
    const { mover, watcher } = startDuel(sim, { ...OFFLOAD, fps: 60 });
    sim.run(UNTIL_THINNED_MS);
    sim.route(mover, watcher).change({ cut: true });
    sim.run(800);
    expect(snapshotsIn(sim, watcher, 1000)).toBe(20);
    sim.route(mover, watcher).restore();
    sim.run(UNTIL_THINNED_MS);
    expect(snapshotsIn(sim, watcher, 1000)).toBe(10);
  });
});
