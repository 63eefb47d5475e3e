import { Random } from '../../src/common';
import { replayCapture } from '../../src/replay';
import { capturePath } from '../support/captures';
import { FACE_TO_FACE, strafeScript, withLab } from '../../src/lab/engines';
import { timed, Traffic } from '../../src/lab/match';
import { measureLag } from '../../src/lag';

const roots = ['/usr/lib/openarena'];

test.each(['bases3-duel', 'dm1-bots', 'map-change'])('%s meshes and keeps the rules, with its map', async (name) => {
  const { connections, pairs, warnings } = await replayCapture(capturePath(name), { roots });
  expect(warnings).toEqual([]);
  expect(connections).toHaveLength(2);
  for (const { counters, firstViolations } of connections) {
    expect(firstViolations).toEqual([]);
    expect(counters.insertedSnapshots).toBeGreaterThan(500);
    expect(counters.meshPacketsSent).toBeGreaterThan(200);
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
test('the plain lag of a replay is within 5% of that measured at the games', () =>
  withLab(async (lab) => {
    const capture = await lab.capture();
    const server = await lab.server();
    const via = await lab.delays().route(server.port, { delayMs: 25 });
    const [mover, watcher] = await Promise.all(['mover', 'watcher'].map((name) => lab.client({ name, server, via })));
    await Promise.all([mover.place(...FACE_TO_FACE[0]), watcher.place(...FACE_TO_FACE[1])]);
    const window = await timed(() => mover.script(strafeScript(new Random(1), 15_000)));
    const traffic = await Traffic.of(capture);
    const measured = measureLag(traffic.atClient(watcher), traffic.atClient(mover), window)!;

    const { pairs } = await replayCapture(capture.file, { roots });
    const replayed = pairs.filter(({ mover }) => mover.name === 'mover').map(({ plain }) => plain);
    expect(replayed).toHaveLength(1);
    for (const figure of ['displayLagMs', 'reactionMs'] as const) {
      expect(Math.abs(replayed[0][figure] / measured[figure]! - 1)).toBeLessThan(0.05);
    }
  }));
