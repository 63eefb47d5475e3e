// One end goes away and comes back.

import { bothWays, simulate } from '../../src/sim';
import { expectMesh, expectPlaying, startDuel } from './duel';

const LIGHT = { fps: 60 };

test.each(['reconnect', 'restartGame'] as const)('%s without a goodbye takes over the slot', (how) => {
  const { plain, meshed } = bothWays({ seed: 1 }, (sim) => {
    const { mover, watcher } = startDuel(sim, LIGHT);
    const slot = watcher.game.clientNum;
    watcher[how]();
    const tookMs = sim.until(() => watcher.playing);
    expectPlaying(sim, mover, watcher);
    expect(watcher.game.clientNum).toBe(slot);
    expect(sim.server.drops).toEqual([]);
    expectMesh(sim, watcher);
    return tookMs;
  });
  expect(meshed).toBeLessThanOrEqual(plain + 50);
});

test('the game leaves, and is started again', () => {
  bothWays({ seed: 2 }, (sim) => {
    const { mover, watcher } = startDuel(sim, LIGHT);
    watcher.disconnect();
    sim.run(100);
    expect(sim.server.drops).toMatchObject([{ name: 'watcher', reason: 'disconnected' }]);
    watcher.restartGame();
    expectPlaying(sim, mover, watcher);
    expectMesh(sim, watcher);
  });
});

test.each(['shutdown', 'crash'] as const)('the server comes back after a %s', (how) => {
  const { plain, meshed } = bothWays({ seed: 3 }, (sim) => {
    const { mover, watcher } = startDuel(sim, LIGHT);
    sim.server.restart(how);
    sim.run(1000);
    const { status, dropReason } = watcher.game;
    mover.reconnect();
    watcher.reconnect();
    expectPlaying(sim, mover, watcher);
    expectMesh(sim, watcher);
    return { status, dropReason };
  });
  expect(plain.status).toBe(how === 'shutdown' ? 'dropped' : 'active');
  expect(meshed).toEqual(plain);
});

test.each(['runs', 'stops'] as const)("the machine sleeps for 6 s while the sidecar's clock %s", (clock) => {
  bothWays({ seed: 4 }, (sim) => {
    const { mover, watcher } = startDuel(sim, LIGHT);
    watcher.sleep(6000, clock);
    sim.run(6000);
    expectPlaying(sim, mover, watcher);
    expectMesh(sim, watcher);
    expect(sim.server.drops).toEqual([]);
  });
});

test("the machines sleep past the server's timeout, and the games connect anew", () => {
  bothWays({ seed: 5 }, (sim) => {
    const { mover, watcher } = startDuel(sim, LIGHT);
    mover.sleep(210_000, 'runs');
    watcher.sleep(210_000, 'stops');
    sim.run(211_000);
    expect(sim.server.drops.map(({ reason }) => reason)).toEqual(['timed out', 'timed out']);
    mover.reconnect();
    watcher.reconnect();
    expectPlaying(sim, mover, watcher);
    expectMesh(sim, watcher);
  });
});

test('a sidecar that is closed tells the game and the server', () => {
  simulate({ seed: 6 }, (sim) => {
    const { watcher } = startDuel(sim, LIGHT);
    watcher.stopSidecar('close');
    sim.run(300);
    expect(watcher.game.dropReason).toMatch(/q3mesh was closed/);
    expect(sim.server.drops).toMatchObject([{ name: 'watcher', reason: 'disconnected' }]);
  });
});
