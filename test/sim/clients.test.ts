// Games and servers with other settings than the usual, and players who are not playing.

import { bothWays, type ServerOptions, simulate } from '../../src/sim';
import { PmFlag, PmType } from '../../src/q3proto';
import { expectMesh, expectPlaying, framesOver, joinDuel, lagOver, type Settings, startDuel, WARM_UP_MS } from './duel';

const LIGHT = { fps: 60 };

test.each<[string, Settings, ServerOptions]>([
  ['60 fps', { fps: 60 }, {}],
  ['250 fps', { fps: 250 }, {}],
  ['cl_lanForcePackets 0', { maxPackets: 30 }, {}],
  ['sv_fps 40', { userinfo: { snaps: '40' } }, { fps: 40 }],
  ['sv_fps 125', { userinfo: { snaps: '125', rate: '90000' } }, { fps: 125 }],
  ['sv_fps 125 and 60 fps', { fps: 60, userinfo: { snaps: '125', rate: '90000' } }, { fps: 125 }],
])('with %s the peer is drawn sooner, and as smoothly', (_, settings, server) => {
  const { plain, meshed } = bothWays({ seed: 1, server }, (sim) => {
    const duel = joinDuel(sim, settings);
    sim.run(WARM_UP_MS);
    const lag = lagOver(sim, duel, 3000);
    expect(duel.watcher.game.snapshotsLost).toBe(0);
    return lag;
  });
  expect(meshed.displayLagMs).toBeLessThan(plain.displayLagMs);
  expect(meshed.reactionMs).toBeLessThan(plain.reactionMs);
  expect(meshed.badShare).toBeLessThanOrEqual(Math.max(plain.badShare, 0.01));
});

test.each(['watcher', 'mover'] as const)('a stall of 500 ms at the %s loses no snapshot', (who) => {
  bothWays({ seed: 2 }, (sim) => {
    const duel = startDuel(sim);
    duel[who].stall(500);
    sim.run(1500);
    expect(duel[who].game.snapshotsLost).toBe(0);
    expectPlaying(sim, duel.mover, duel.watcher);
    expectMesh(sim, duel.watcher, 1000);
  });
});

test.each([
  ['team spectator', 0],
  ['follow 0', PmFlag.FOLLOW],
])('after "%s" nothing is inserted, until the player is back', (command, flag) => {
  simulate({ seed: 3 }, (sim) => {
    const { watcher } = startDuel(sim, LIGHT);
    watcher.game.command(command.replace('0', String(1 - watcher.game.clientNum!)));
    sim.run(500);
    const { counters } = watcher.sidecar!;
    const before = counters.insertedSnapshots;
    const { ps } = framesOver(sim, watcher, 1000).at(-1)!;
    expect([ps.pm_flags & PmFlag.FOLLOW, ps.pm_type]).toEqual([flag, flag ? PmType.NORMAL : PmType.SPECTATOR]);
    expect(counters.insertedSnapshots).toBe(before);
    watcher.game.command('team free');
    expectMesh(sim, watcher, 3000);
  });
});

test('an intermission, and the next map', () => {
  bothWays({ seed: 4 }, (sim) => {
    const { mover, watcher } = startDuel(sim, LIGHT);
    sim.server.intermission();
    sim.run(300);
    const before = watcher.sidecar?.counters.insertedSnapshots;
    expect(framesOver(sim, watcher, 1000).every(({ ps }) => ps.pm_type === PmType.INTERMISSION)).toBe(true);
    expect(watcher.sidecar?.counters.insertedSnapshots).toBe(before);
    sim.server.changeMap();
    expectPlaying(sim, mover, watcher);
    expectMesh(sim, watcher);
  });
});
