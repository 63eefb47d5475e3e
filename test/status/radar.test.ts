import { Arena, arenaRoute } from '../../src/arena';
import { followWaypoints } from '../../src/player';
import { type DriverOptions, simulate } from '../../src/sim';
import type { Vec3 } from '../../src/common';
import type { Status } from '../../src/status';
import { Site } from '../../src/status/site';
import { consoleOf } from '../sim/duel';
import { Feed, watch } from './watch';

const { hall, far, east } = Arena.rooms;
/** The last hidden cell on the way from the east room to the hall. It lies outside their frontier. */
const CORRIDOR: Vec3 = [768, 0, hall[2]];
const VISIT = [Arena.duel[0].origin, east];
/** Up to this second all matches are the same. */
const PARTING_S = 4;
const LAST_SAME_S = PARTING_S + 30;
const END_S = LAST_SAME_S + 8;

/** We stand in the hall. The peer starts in the east room, and later walks from stop to stop. */
function match(stops: Vec3[], sidecar?: DriverOptions) {
  // With jitter, each packet more or less changes every later round trip.
  return simulate({ seed: 7, peers: { delayMs: 10, jitterMs: 6 } }, (sim) => {
    const settings = { fps: 40, link: { delayMs: 25, jitterMs: 3 }, sidecar };
    const us = sim.join({ name: 'us', start: { origin: hall, yaw: 0 }, ...settings });
    const peer = sim.join({ name: 'peer', start: { origin: east, yaw: 0 }, ...settings });
    let sightings = 0;
    us.on.snapshot = ({ entities }) => {
      if (entities.some(({ number }) => number === peer.game.clientNum)) sightings++;
    };
    const statuses = watch(sim, us);
    const printed = consoleOf(us);

    sim.run(1000 * PARTING_S);
    peer.game.script = followWaypoints(stops.flatMap((stop, i) => arenaRoute(stops[i - 1] ?? east, stop)));
    sim.run(1000 * (LAST_SAME_S - PARTING_S));
    const truth = { ...us.sidecar!.counters, sightings };
    const told = [...printed, ...us.events.map(({ message }) => message)];
    sim.run(1000 * (END_S - LAST_SAME_S));
    return { statuses, truth, told };
  });
}

/** All that is served, second by second. The page is these files and the JSON. */
async function served(statuses: readonly Status[]) {
  const feed = new Feed(statuses[0]);
  const site = await Site.load(feed);
  const body = async (path: string) => String((await site.get(path))!.body);
  const seconds = [];
  for (const [second, status] of statuses.entries()) {
    if (second > 0) feed.push(status);
    seconds.push({ page: await body('/'), json: await body('/status.json'), metrics: await body('/metrics') });
  }
  return seconds;
}

type Watched = ReturnType<typeof match>;

let resting: Watched;
beforeAll(() => {
  resting = match([]);
});

async function expectNoRadar(resting: Watched, walking: Watched) {
  const [ours, theirs] = await Promise.all([served(resting.statuses), served(walking.statuses)]);
  expect(theirs.slice(0, LAST_SAME_S + 1)).toEqual(ours.slice(0, LAST_SAME_S + 1));
  expect(walking.told).toEqual(resting.told);

  // There was something to give away, and it comes out in the end.
  expect(walking.truth.meshPacketsSent).not.toBe(resting.truth.meshPacketsSent);
  expect(theirs[END_S].json).not.toBe(ours[END_S].json);
  expect(theirs[END_S].metrics).not.toBe(ours[END_S].metrics);
}

test('the status that is compared is a full one', () => {
  const { peers, lag, delayed } = resting.statuses[LAST_SAME_S];
  expect(peers).toMatchObject([
    { meshed: true, reason: null, route: 'direct', roundTripMs: expect.any(Number), state: { gain: true } },
  ]);
  expect(lag?.gainMs).toBeGreaterThan(50);
  for (const total of [
    'bytesToServer',
    'bytesFromServer',
    'bytesToPeers',
    'bytesFromPeers',
    'meshPacketsSaved',
  ] as const) {
    expect(delayed?.totals[total]).toBeGreaterThan(0);
  }
});

test('where a hidden peer went in the last 30 s changes nothing in console, log, page, JSON and metrics', async () => {
  const walking = match([CORRIDOR, far]);
  expect([resting.truth.sightings, walking.truth.sightings]).toEqual([0, 0]);
  await expectNoRadar(resting, walking);
});

// The server also sends players who are still behind a corner, so that must not show either.
test('nor does a peer who came into our snapshots, and was drawn from the mesh', async () => {
  const walking = match(VISIT);
  expect(walking.truth.peerFramesFromMesh).toBeGreaterThan(50);
  await expectNoRadar(resting, walking);
});

test('nor with --offload, where that peer halves our snapshots', async () => {
  const [staying, walking] = [match([], { offload: true }), match(VISIT, { offload: true })];
  expect(walking.truth.realSnapshots).toBeLessThan(0.9 * staying.truth.realSnapshots);
  await expectNoRadar(staying, walking);
});
