import { startMatch } from '../../bench/lag/match';
import { Traffic } from '../../bench/lag/traffic';
import { steady } from '../../bench/lag/trials';
import { Random } from '../../src/common';
import { replayCapture } from '../../src/replay';
import { capturePath } from '../support/captures';
import { withLab } from '../../src/lab/engines';

const roots = ['/usr/lib/openarena'];

test.each(['bases3-duel', 'dm1-bots', 'map-change'])('%s meshes and keeps the rules, with its map', async (name) => {
  const { connections, pairs, warnings } = await replayCapture(capturePath(name), { roots });
  expect(warnings).toEqual([]);
  expect(connections).toHaveLength(2);
  for (const { counters, firstViolations } of connections) {
    expect(firstViolations).toEqual([]);
    expect(counters.insertedSnapshots).toBeGreaterThan(500);
    expect(counters.meshPacketsSent).toBeGreaterThan(500);
  }
  expect(pairs.length).toBeGreaterThan(0);
  for (const { plain, meshed } of pairs) {
    expect(meshed.displayLagMs).toBeLessThan(0.2 * plain.displayLagMs);
    expect(meshed.reactionMs).toBeLessThan(0.2 * plain.reactionMs);
  }
});

// The plain game shows this mover after 122 ms, and its turns after 99.
test.each([80, 95, 105])('peers %d ms apart are seen no later, and seen to turn no later', async (peerDelayMs) => {
  const { pairs } = await replayCapture(capturePath('bases3-duel'), { roots, peerDelayMs });
  const [{ plain, meshed }] = pairs;
  expect(Math.round(meshed.displayLagMs)).toBeLessThanOrEqual(Math.round(plain.displayLagMs));
  expect(Math.round(meshed.reactionMs)).toBeLessThanOrEqual(Math.round(plain.reactionMs));
});

// One match serves both, so that a busy machine cannot come between them.
test("the plain lag of a replay is within 5% of the lag benchmark's", () =>
  withLab(async (lab) => {
    const capture = await lab.capture();
    const match = await startMatch(lab, { through: 'nothing', toServer: { delayMs: 25 } }, 1);
    const traffic = async (): Promise<Traffic> => Traffic.read(await capture.finish(), match);
    const measured = await steady({ lab, match, random: new Random(1), measureMs: 14_000, traffic });

    const { pairs } = await replayCapture(capture.file, { roots });
    const replayed = pairs.filter(({ mover }) => mover.name === 'mover').map(({ plain }) => plain);
    expect(replayed).toHaveLength(1);
    for (const figure of ['displayLagMs', 'reactionMs'] as const) {
      expect(Math.abs(replayed[0][figure] / measured[figure]! - 1)).toBeLessThan(0.05);
    }
  }));
