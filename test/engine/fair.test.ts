// Those plays of `npm run bench:fair` whose outcome does not depend on how busy the machine is.

import { type Duel, duel } from '../../bench/fair/duel';
import { percent } from '../../bench/fair/findings';
import { dropsOf } from '../../bench/fair/rows/clients';
import { duelWithoutCheats, reenter } from '../../bench/fair/rows/clock';
import { sprint, touchesIn } from '../../bench/fair/rows/contact';
import { identities } from '../../bench/fair/rows/identity';
import { ON_THE_PLATFORM, ride } from '../../bench/fair/rows/lifts';
import { timed } from '../../bench/fair/traffic';
import { inSession } from '../../bench/fair/venue';
import { ARENA_NAME } from '../../src/arena';

const HELD = '1.0001';

const untilTimescale = ({ client, venue }: Duel, value: string): Promise<unknown> =>
  venue.lab.until(`timescale ${value}`, async () => (await client.cvar('timescale')) === value);

test('the server sees the cl_guid of a direct connection, and a missing qkey is explained', async () => {
  const { direct, throughSidecar, withoutQkey, warnings } = await identities();
  expect(throughSidecar).toBe(direct);
  expect(withoutQkey).not.toBe(direct);
  expect(warnings).toEqual({ withQkey: undefined, withoutQkey: expect.any(String) });
});

test("without cheats the game's clock is held, also on the next map, and let go when the peer leaves", () =>
  inSession(async (session) => {
    const match = await duelWithoutCheats(session, true);
    await untilTimescale(match, HELD);
    await reenter(match, `map ${ARENA_NAME}`);
    await untilTimescale(match, HELD);
    match.rival.command('team spectator');
    await untilTimescale(match, '1');
    expect(dropsOf(match)).toBe(0);
  }));

test('a peer on our heels does not hold us up', () =>
  inSession(async (session) => {
    const match = await duel(session, true, { game: 'baseq3' });
    await untilTimescale(match, HELD);
    let misses = NaN;
    const window = await timed(async () => (misses = await sprint(match, 1)));
    expect(touchesIn(match, window)).toBeGreaterThan(0);
    // A solid chaser causes one in most frames.
    expect(misses).toBeLessThan(10);
  }));

test('we and a peer stay on a lift', async () => {
  const { own, other, snapshotsPerFrame } = await inSession((session) => ride(session, 'baseq3', true, 2000));
  // The server alone gives 0.16.
  expect(snapshotsPerFrame).toBeGreaterThan(0.25);
  // A server that stalls leaves a rider behind for some frames, in the plain game too.
  for (const gaps of [own, other])
    expect(percent(gaps.map((gap) => Math.abs(gap) < ON_THE_PLATFORM))).toBeGreaterThan(80);
});
