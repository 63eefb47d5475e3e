import { EMPTY_PLAYERSTATE, EntityFlag } from '../../src/q3proto';
import { RoundTrips } from '../../src/sidecar/round-trips';

const ROUND_TRIP_MS = 50;

const showing = (commandTime: number, eFlags = 0, serverTime = commandTime + 100) => ({
  serverTime,
  snapFlags: 0,
  areamask: new Uint8Array(),
  ps: { ...EMPTY_PLAYERSTATE, commandTime, eFlags },
  entities: [],
});

test.each([8, 16])('with a packet every %i ms, the bounds hold the round trip between them', (intervalMs) => {
  const trips = new RoundTrips();
  const middles: number[] = [];
  for (let now = 0; now < 2000; now++) {
    if (now % intervalMs === 0) trips.start(now, now);
    if (now < 100 || now % 49 !== 0) continue;
    const commandTime = intervalMs * Math.floor((now - ROUND_TRIP_MS) / intervalMs);
    const { atLeastMs, atMostMs } = trips.finish(showing(commandTime), now)!;
    expect([atLeastMs < ROUND_TRIP_MS, atMostMs >= ROUND_TRIP_MS]).toEqual([true, true]);
    middles.push((atLeastMs + atMostMs) / 2);
  }
  expect(Math.abs(middles.reduce((sum, it) => sum + it) / middles.length - ROUND_TRIP_MS)).toBeLessThan(1.5);
});

test('a snapshot that shows no new usercmd times nothing', () => {
  const trips = new RoundTrips();
  const ps = showing(8);
  trips.start(8, 0);
  expect([trips.finish(ps, 50), trips.finish(ps, 100)]).toEqual([{ atLeastMs: 0, atMostMs: 50 }, undefined]);
});

test('nor does a usercmd that the server has made up, at a spawn or under g_synchronousClients', () => {
  const trips = new RoundTrips();
  const sendUpTo = (time: number) => trips.start(time, time);
  sendUpTo(900);
  expect(trips.finish(showing(900), 950)?.atMostMs).toBe(50);
  sendUpTo(992);
  expect(trips.finish(showing(1000, EntityFlag.TELEPORT_BIT), 1000)).toBeUndefined();
  sendUpTo(1000);
  expect(trips.finish(showing(1000, EntityFlag.TELEPORT_BIT), 1008)).toBeUndefined();
  sendUpTo(1092);
  expect(trips.finish(showing(1100, EntityFlag.TELEPORT_BIT, 1100), 1100)).toBeUndefined();
});
