import { EMPTY_PLAYERSTATE } from '../../src/q3proto';
import { RoundTrips } from '../../src/sidecar/round-trips';

const ROUND_TRIP_MS = 50;

test.each([8, 16])('with a packet every %i ms, the bounds hold the round trip between them', (intervalMs) => {
  const trips = new RoundTrips();
  const middles: number[] = [];
  for (let now = 0; now < 2000; now++) {
    if (now % intervalMs === 0) trips.start(now, now);
    if (now < 100 || now % 49 !== 0) continue;
    const commandTime = intervalMs * Math.floor((now - ROUND_TRIP_MS) / intervalMs);
    const { atLeastMs, atMostMs } = trips.finish({ ...EMPTY_PLAYERSTATE, commandTime }, now)!;
    expect([atLeastMs < ROUND_TRIP_MS, atMostMs >= ROUND_TRIP_MS]).toEqual([true, true]);
    middles.push((atLeastMs + atMostMs) / 2);
  }
  expect(Math.abs(middles.reduce((sum, it) => sum + it) / middles.length - ROUND_TRIP_MS)).toBeLessThan(1.5);
});

test('a snapshot that shows no new usercmd times nothing', () => {
  const trips = new RoundTrips();
  const ps = { ...EMPTY_PLAYERSTATE, commandTime: 8 };
  trips.start(8, 0);
  expect([trips.finish(ps, 50), trips.finish(ps, 100)]).toEqual([{ atLeastMs: 0, atMostMs: 50 }, undefined]);
});
