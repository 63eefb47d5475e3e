import { Contents, parseMap } from '../../src/bsp';
import { Arena, arenaRoute, buildArena } from '../../src/arena';
import { Random, type Vec3 } from '../../src/common';
import { PLAYER, POINT } from '../bsp/support';

const map = parseMap(buildArena());
const { collision, visibility } = map;
const plan = map.plan();

const above = ([x, y, z]: Vec3, by: number): Vec3 => [x, y, z + by];
const canWalk = (from: Vec3, to: Vec3) => {
  const trace = collision.trace(above(from, 1), above(to, 1), ...PLAYER, Contents.SOLID);
  return trace.fraction === 1 && !trace.startsolid;
};
const restingHeight = (place: Vec3) =>
  collision.trace(above(place, 99), above(place, -99), ...PLAYER, Contents.SOLID).endpos[2];

test('it is the map that the bundled captures were recorded on', () => {
  expect(map.hash.toString('hex')).toBe('e18b0efadc104b30f15a8f676d5a7fcecb161eb575bd2a25fd0192ef4542d7ce');
});

test('players can stand at every named place', () => {
  const { rooms, duel, spawns, teleporterExit, mound, ...others } = Arena;
  const stances = [...duel, ...spawns, teleporterExit].map(({ origin }) => origin);
  for (const place of [...Object.values(rooms), ...Object.values(others), ...stances]) {
    expect(restingHeight(place)).toBeCloseTo(place[2] + 0.125);
  }
  expect(restingHeight(mound)).toBeCloseTo(mound[2] + 32.125);
  expect(collision.pointContents(above(Arena.pool, 26))).toBe(Contents.WATER);
});

test('duellists have room to strafe', () => {
  for (const { origin } of Arena.duel) expect(canWalk([-400, origin[1], 24], [400, origin[1], 24])).toBe(true);
});

test('no part of a room sees any part of another', () => {
  const corners = [0, 1, 2, 3].map((room) => Arena.spawns.slice(room * 4, room * 4 + 4).map(({ origin }) => origin));
  const rooms = [...corners, [Arena.teleporter, Arena.railgun, Arena.rocketLauncher]].map((points) => {
    const spans = (axis: number, low: number, high: number) =>
      points.some((point) => point[axis] > low) && points.some((point) => point[axis] < high);
    return plan.leaves.filter(({ mins, maxs }) => spans(0, mins[0], maxs[0]) && spans(1, mins[1], maxs[1]));
  });
  expect(rooms.map((leaves) => leaves.length)).toEqual([25, 9, 9, 12, 25]);
  for (const ours of rooms) {
    const seen = rooms.filter((theirs) => ours.some((a) => theirs.some((b) => visibility.sees(a.cluster, b.cluster))));
    expect(seen).toEqual([ours]);
  }
});

test('the PVS holds every sampled line of sight, and little else', () => {
  const random = new Random(1);
  // Most lines that are easy to miss run from close to one tile's corner to close to another's.
  // The distance varies, because an exact diagonal slips between two corners through a gap of no width.
  const within = (low: number, high: number) =>
    random.pick([low + random.between(1, 4), high - random.between(1, 4), random.between(low + 1, high - 1)]);
  const pointIn = ({ mins, maxs }: (typeof plan.leaves)[0]): Vec3 => [
    within(mins[0], maxs[0]),
    within(mins[1], maxs[1]),
    300,
  ];
  let [claimed, confirmed, missing] = [0, 0, 0];
  for (const [index, a] of plan.leaves.entries()) {
    for (const b of plan.leaves.slice(index + 1)) {
      let inSight = false;
      for (let tries = 0; tries < 20 && !inSight; tries++) {
        inSight = collision.trace(pointIn(a), pointIn(b), ...POINT, Contents.SOLID).fraction === 1;
      }
      if (visibility.sees(a.cluster, b.cluster)) [claimed, confirmed] = [claimed + 1, confirmed + Number(inSight)];
      else missing += Number(inSight);
    }
  }
  expect(missing).toBe(0);
  expect(confirmed / claimed).toBeGreaterThan(0.9);
});

test('routes can be walked, and pass clear of machines and of idle players', () => {
  const goals = [...Object.values(Arena.rooms), Arena.rocketLauncher, Arena.railgun];
  for (const { origin } of Arena.spawns) {
    const squares = [Arena.lift, Arena.jumpPad, Arena.teleporter, Arena.pool].map((place) => [place, 96] as const);
    const players = Arena.spawns.filter((spawn) => spawn.origin !== origin).map((spawn) => [spawn.origin, 31] as const);
    for (const goal of goals) {
      const route = [origin, ...arenaRoute(origin, goal)];
      expect(route.at(-1)).toBe(goal);
      route.slice(1).forEach((to, leg) => {
        const from = route[leg];
        const passes = ([place, reach]: readonly [Vec3, number]) =>
          [0, 1].every(
            (i) => Math.min(from[i], to[i]) < place[i] + reach && Math.max(from[i], to[i]) > place[i] - reach,
          );
        expect([canWalk(from, to), [...squares, ...players].some(passes)]).toEqual([true, false]);
      });
    }
  }
  expect(() => arenaRoute([9999, 0, 0], Arena.pool)).toThrow('outside the arena');
});

test('its plan has a floor in every cluster', () => {
  expect(new Set(plan.floors.map(({ cluster }) => cluster)).size).toBe(visibility.clusterCount);
});
