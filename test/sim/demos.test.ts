// The playerstates of a game that records a demo, or does not predict.

import { Arena } from '../../src/arena';
import { steppingShare } from '../../src/lag';
import { type Script, strafe } from '../../src/player';
import { Button, type Snapshot } from '../../src/q3proto';
import { bothWays, type Simulation, simulate } from '../../src/sim';
import { DemoWatch } from '../../src/sidecar/overlay/demo-watch';
import { framesOver, type Settings, startDuel } from './duel';

const WATCHED = { userinfo: { cg_nopredict: '1' }, predicts: true };

/** Strafes, hops, and fires into the sky. */
function romp(sim: Simulation): Script {
  const run = strafe(sim.random.fork('romp'));
  return (frame) => ({ ...run(frame), pitch: -80, up: sim.now % 1700 < 50 ? 127 : 0, buttons: Button.ATTACK });
}

function film(sim: Simulation, settings: Settings) {
  const { watcher } = startDuel(sim, {}, { ...settings, script: romp(sim) });
  const fromMs = sim.now;
  const frames = framesOver(sim, watcher, 5000);
  const snapshots = watcher.recording.levels[0].snapshots.flatMap((it) => (it.timeMs > fromMs ? it.snapshot : []));
  return { snapshots, misses: frames.filter(({ predictionError }) => predictionError > 0.1).length };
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
  const watch = new DemoWatch({ get: () => '' });
  const afterPacket = (noDelta: boolean) => {
    watch.noteGamePacket({ usercmds: [{}], noDelta });
    return watch.showsPlayerstates;
  };
  expect([true, false].map(afterPacket)).toEqual([false, false]);
  watch.noteGamestate();
  expect([true, true, false, true, false].map(afterPacket)).toEqual([false, false, false, true, true]);
  watch.noteGamestate();
  expect(watch.showsPlayerstates).toBe(true);
});
