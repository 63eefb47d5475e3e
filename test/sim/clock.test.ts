// The game's clock decides where missiles and lifts are drawn and what lag compensation rewinds to. While the sidecar
// holds it still, it has to follow the clock that the game would have had by itself.

import { mean } from '../../src/common';
import { bothWays, type Participant, type Simulation } from '../../src/sim';
import { framesOver, meshFrames, type Settings, startDuel } from './duel';

/** About one frame. The plain game's own clock wanders by half of that. */
const TOLERANCE_MS = 10;

/** Compares the two clocks in each of the seconds that follow `prepare`. */
function expectSameClock(
  seconds: number,
  settings: Settings,
  prepare: (sim: Simulation, it: Participant) => void,
): void {
  const { plain, meshed } = bothWays({ seed: 1 }, (sim) => {
    const { watcher } = startDuel(sim, { fps: 60 }, { fps: 125, ...settings });
    sim.run(4000 - sim.now);
    prepare(sim, watcher);
    const before = meshFrames(watcher);
    const offsets = Array.from({ length: seconds }, () =>
      mean(framesOver(sim, watcher, 1000).map(({ time, now }) => time - now)),
    );
    return { offsets, meshShare: (meshFrames(watcher) - before) / (125 * seconds) };
  });
  const apart = meshed.offsets.map((offset, i) => Math.round(offset - plain.offsets[i]));
  expect(apart.filter((ms) => Math.abs(ms) > TOLERANCE_MS)).toEqual([]);
  expect(meshed.meshShare).toBeGreaterThan(0.9);
}

// Twenty times a bad crystal's, so that ten seconds stand for minutes.
test.each([2000, -2000])('on a machine whose clock drifts by %d millionths', (driftPpm) => {
  expectSameClock(10, { driftPpm }, () => {});
});

test.each([5, 60, 150])('after the delay to the server changes from 25 ms to %d', (delayMs) => {
  expectSameClock(2, {}, (sim, watcher) => {
    watcher.changeLink({ delayMs });
    sim.run(4000);
  });
});

test.each([-20, 20])('with cl_timeNudge %d and drift', (timeNudge) => {
  expectSameClock(6, { timeNudge, driftPpm: 2000 }, () => {});
});

describe("with Quake3e's cl_autoNudge 0.5", () => {
  test.each([
    [125, 25],
    [250, 25],
    [60, 60],
  ])('at %i fps, %i ms from the server', (fps, delayMs) => {
    const { plain, meshed } = bothWays({ seed: 1 }, (sim) => {
      const maxPackets = sim.sidecars ? undefined : 125;
      const { watcher } = startDuel(sim, { fps: 60 }, { fps, maxPackets, autoNudge: 0.5, link: { delayMs } });
      const offsets = framesOver(sim, watcher, 3000).map(({ time, now }) => time - now);
      return { offset: mean(offsets), wander: Math.max(...offsets) - Math.min(...offsets) };
    });
    expect(Math.abs(meshed.offset - plain.offset)).toBeLessThan(TOLERANCE_MS);
    expect(meshed.wander).toBeLessThan(TOLERANCE_MS);
  });
});
