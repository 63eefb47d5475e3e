// The playerstates of a game that records a demo, or does not predict.

import { Arena } from '../../src/arena';
import { steppingShare } from '../../src/lag';
import { type Script, strafe } from '../../src/player';
import { Button, type Snapshot } from '../../src/q3proto';
import { bothWays, type Participant, type Simulation, simulate } from '../../src/sim';
import { DemoWatch } from '../../src/sidecar/demo-watch';
import { framesOver, lagOver, type Settings, startDuel } from './duel';
import { GAMES } from './rewinder';

const WATCHED = { userinfo: { cg_nopredict: '1' }, predicts: true };

/** Strafes, hops, and fires into the sky. */
function romp(sim: Simulation): Script {
  const run = strafe(sim.random.fork('romp'));
  return (frame) => ({ ...run(frame), pitch: -80, up: sim.now % 1700 < 50 ? 127 : 0, buttons: Button.ATTACK });
}

const snapshotsSince = ({ recording }: Participant, fromMs: number): Snapshot[] =>
  recording.levels[0].snapshots.flatMap((it) => (it.timeMs > fromMs ? it.snapshot : []));

function film(sim: Simulation, settings: Settings) {
  const { watcher } = startDuel(sim, {}, { ...settings, script: romp(sim) });
  const fromMs = sim.now;
  const frames = framesOver(sim, watcher, 5000);
  return {
    snapshots: snapshotsSince(watcher, fromMs),
    misses: frames.filter(({ predictionError }) => predictionError > 0.1).length,
  };
}

// At 30 fps a usercmd is too long for the camera to keep an even pace.
test.each([
  [125, 0],
  [60, 0],
  [30, 0.05],
])('at %i fps the camera steps as in the plain game, and nothing is mispredicted', (fps, more) => {
  const { plain, meshed } = bothWays({ seed: 1 }, (sim) => film(sim, { ...WATCHED, fps }));
  expect(meshed.snapshots.length).toBeGreaterThan(1.4 * plain.snapshots.length);
  expect(steppingShare(meshed.snapshots)).toBeLessThanOrEqual(steppingShare(plain.snapshots) + more);
  expect(meshed.misses).toBe(plain.misses);
  const sequences = meshed.snapshots.map(({ ps }) => ps.eventSequence);
  expect(sequences).toEqual(sequences.toSorted((a, b) => a - b));
  expect(sequences.at(-1)! - sequences[0]).toBeGreaterThan(10);
});

test("any other game gets the server's playerstates alone", () => {
  const { snapshots } = simulate({ seed: 1 }, (sim) => film(sim, {}));
  expect(new Set(snapshots.map(({ ps }) => ps.commandTime)).size).toBeLessThanOrEqual(5 * 20 + 1);
});

test('against another player, whom the game sees elsewhere, no playerstate is made up', () => {
  simulate({ seed: 2 }, (sim) => {
    const { mover, watcher } = startDuel(sim, { script: () => ({}) }, WATCHED);
    watcher.game.script = () => ({ forward: 127, yaw: Arena.duel[1].yaw });
    const touches = ({ ps }: Snapshot) => Math.abs(ps.origin[1] - mover.game.frame!.ps.origin[1]) < 32;
    sim.run(4000);
    const touching = watcher.recording.levels[0].snapshots.map(({ snapshot }) => snapshot).filter(touches);
    const times = new Set(touching.map(({ ps }) => ps.commandTime));
    expect(times.size).toBeGreaterThan(10);
    expect(times.size).toBeLessThan(touching.length / 5);
  });
});

test('a request for a whole snapshot is a demo only in the middle of a map, and then for good', () => {
  const watch = new DemoWatch();
  const afterPacket = (noDelta: boolean) => {
    watch.noteGamePacket({ usercmds: [{}], noDelta });
    return watch.hasRecorded;
  };
  expect([true, false].map(afterPacket)).toEqual([false, false]);
  watch.noteGamestate();
  expect([true, true, false, true, false].map(afterPacket)).toEqual([false, false, false, true, true]);
  watch.noteGamestate();
  expect(watch.hasRecorded).toBe(true);
});

test.each<[string, (sim: Simulation, watcher: Participant) => void]>([
  ['snapshots come in bursts', (_, { routes }) => routes.down.hold(150)],
  ['the way to the server grows longer', (sim, { routes }) => routes.up.change({ delayMs: 25 + sim.now / 500 })],
])('the camera never goes back when %s', (_, disturb) => {
  simulate({ seed: 3 }, (sim) => {
    const { watcher } = startDuel(sim, {}, { ...WATCHED, script: romp(sim) });
    const fromMs = sim.now;
    for (let round = 0; round < 12; round++) {
      disturb(sim, watcher);
      sim.run(900);
    }
    const times = snapshotsSince(watcher, fromMs).map(({ ps }) => ps.commandTime);
    expect(new Set(times).size).toBeGreaterThan(600);
    expect(times.filter((time, i) => time < times[i - 1])).toEqual([]);
  });
});

test('on baseq3a an old playerstate hardly ever comes under a new time, and the peer is as fresh and smooth', () => {
  simulate({ seed: 1, server: GAMES.baseq3a.server }, (sim) => {
    const duel = startDuel(sim);
    sim.run(1000);
    const fromMs = sim.now;
    const { displayLagMs, badShare } = lagOver(sim, duel, 5000);
    const snapshots = snapshotsSince(duel.watcher, fromMs);
    const repeats = snapshots.filter(({ ps }, i) => ps.commandTime === snapshots[i - 1]?.ps.commandTime);
    expect(repeats.length).toBeGreaterThan(400);
    const times = new Set(snapshots.map(({ serverTime }) => serverTime));
    expect(times.size).toBeLessThan(1.1 * (snapshots.length - repeats.length));
    expect(badShare).toBe(0);
    expect(displayLagMs).toBeLessThan(12);
  });
});
