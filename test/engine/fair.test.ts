// Those plays of `npm run bench:fair` whose outcome does not depend on how busy the machine is.

import { ARENA_NAME } from '../../src/arena';
import { mean } from '../../src/common';
import { MODS } from '../../src/lab/engines';
import { runExperiment, timed } from '../../src/lab/match';
import {
  DEMO_NAME,
  dropsOf,
  type Duel,
  duelWithoutCheats,
  film,
  gather,
  identities,
  ON_THE_PLATFORM,
  reenter,
  ride,
  sprint,
  startDuel,
  startGathering,
  touchesIn,
} from '../../src/lab/plays';

const HELD = '1.0001';

const untilTimescale = ({ client, match }: Duel, value: string): Promise<unknown> =>
  match.lab.until(`timescale ${value}`, async () => (await client.cvar('timescale')) === value);

test('the server sees the cl_guid of a direct connection, and a missing qkey is explained', async () => {
  const { direct, throughSidecar, withoutQkey, warnings } = await identities();
  expect(throughSidecar).toBe(direct);
  expect(withoutQkey).not.toBe(direct);
  expect(warnings).toEqual({ withQkey: undefined, withoutQkey: expect.any(String) });
});

test("without cheats the game's clock is held, also on the next map, and let go when the peer leaves", () =>
  runExperiment(async (experiment) => {
    const duel = await duelWithoutCheats(experiment, true);
    await untilTimescale(duel, HELD);
    await reenter(duel, `map ${ARENA_NAME}`);
    await untilTimescale(duel, HELD);
    duel.rival.command('team spectator');
    await untilTimescale(duel, '1');
    expect(dropsOf(duel)).toBe(0);
  }));

test('a peer on our heels does not hold us up', () =>
  runExperiment(async (experiment) => {
    const duel = await startDuel(experiment, true, { game: 'baseq3' });
    await untilTimescale(duel, HELD);
    let misses = NaN;
    const window = await timed(async () => (misses = await sprint(duel, 1)));
    expect(touchesIn(duel, window)).toBeGreaterThan(0);
    // A solid chaser causes one in most frames.
    expect(misses).toBeLessThan(10);
  }));

test('we and a peer stay on a lift', async () => {
  const { own, other, snapshotsPerFrame } = await runExperiment((experiment) => ride(experiment, 'baseq3', true, 2000));
  // The server alone gives 0.16.
  expect(snapshotsPerFrame).toBeGreaterThan(0.25);
  // A server that stalls leaves a player behind for some frames, in the plain game too.
  for (const gaps of [own, other])
    expect(gaps.filter((gap) => Math.abs(gap) < ON_THE_PLATFORM).length / gaps.length).toBeGreaterThan(0.8);
});

test('a demo that is recorded while meshed does not step, and the game plays it', () =>
  runExperiment(async (experiment) => {
    const duel = await startDuel(experiment, true, {});
    await untilTimescale(duel, HELD);
    const { snapshotsPerSecond, steppingShares, events } = await film(duel, 2);
    expect(snapshotsPerSecond).toBeGreaterThan(40);
    // Repeated playerstates make it 1. A machine that stalls adds some in any game.
    expect(mean(steppingShares)).toBeLessThan(0.3);
    expect(events.atServer).toBeGreaterThan(10);
    // A stalled game plays only the last two of a frame's events.
    expect(events.played).toBeGreaterThan(0.8 * events.atServer);
    expect(events.played).toBeLessThanOrEqual(events.atServer);
    // The game gives its frame rate only at a demo's good end.
    await duel.client.ask(`timedemo 1; demo ${DEMO_NAME}`, /\d+ frames [\d.]+ seconds/);
  }));

describe.each([undefined, 'baseq3a'] as const)('with the mod %s', (mod) => {
  (!mod || MODS[mod] ? test : test.skip)('a pickup is heard once, and is not taken back', () =>
    runExperiment(async (experiment) => {
      const duel = await startGathering(experiment, true, { mod });
      await untilTimescale(duel, HELD);
      const { pickups, criesOfPain } = await gather(duel, 4);
      expect(pickups.heard).toBeGreaterThan(3);
      // Either fault comes with most pickups. A stall can cause one in any game.
      expect(pickups.heard).toBeLessThanOrEqual(pickups.atServer + 2);
      expect(criesOfPain).toBeLessThanOrEqual(2);
    }),
  );
});
