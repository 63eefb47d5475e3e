import {
  EMPTY_ENTITY,
  EMPTY_PLAYERSTATE,
  EntityFlag,
  type EntityState,
  EntityType,
  type PlayerState,
  type Snapshot,
  TrType,
} from '../../src/q3proto';
import { Backlog } from '../../src/sidecar/timeline/backlog';

const snapshot = (
  serverTime: number,
  ps: Partial<PlayerState> = {},
  entities: Partial<EntityState>[] = [],
): Snapshot => ({
  serverTime,
  snapFlags: 0,
  areamask: new Uint8Array(),
  ps: { ...EMPTY_PLAYERSTATE, commandTime: serverTime, ...ps },
  entities: entities.map((entity) => ({ ...EMPTY_ENTITY, time: serverTime, ...entity })),
});

const backlogOf = (...snapshots: Snapshot[]): Backlog => filled(new Backlog(false), ...snapshots);

function filled(backlog: Backlog, ...snapshots: Snapshot[]): Backlog {
  for (const each of snapshots) backlog.push(each, [`with ${each.serverTime}`]);
  backlog.advance(true);
  return backlog;
}

const item = { number: 70, eType: EntityType.ITEM };

test('playerstates run ahead of their worlds, one step at a time and never back', () => {
  const backlog = backlogOf(snapshot(0, {}, [item]), snapshot(50, {}, [item]), snapshot(100, {}, [item]));
  const steps = [false, false, true, true].map((releaseWorld) => {
    const commands = backlog.advance(releaseWorld);
    const { ps, entities } = backlog.compose(1);
    return [ps.commandTime, entities[0].time, ...commands];
  });
  expect(steps).toEqual([
    [50, 0],
    [100, 0],
    [100, 50, 'with 50'],
    [100, 100, 'with 100'],
  ]);
});

test('after a teleport the playerstate waits for its world', () => {
  const backlog = backlogOf(snapshot(0), snapshot(50, { eFlags: EntityFlag.TELEPORT_BIT }));
  backlog.advance(false);
  expect(backlog.compose(8).ps.commandTime).toBe(0);
  backlog.advance(true);
  expect(backlog.compose(50).ps.commandTime).toBe(50);
});

test('an item goes with the playerstate that has taken it, but is first shown', () => {
  const backlog = backlogOf(snapshot(0, {}, [item]), snapshot(50), snapshot(100, {}, [item]), snapshot(150));
  const steps = [false, false, false, true, true, false].map((releaseWorld) => {
    backlog.advance(releaseWorld);
    const { ps, entities } = backlog.compose(1);
    return [ps.commandTime, entities.length];
  });
  expect(steps).toEqual([
    [50, 0],
    [100, 0],
    [100, 0],
    [100, 0],
    [100, 1],
    [150, 0],
  ]);
});

test('the playerstate moves with a lift to the time of the stamp', () => {
  const pos = { trType: TrType.LINEAR, trTime: 0, trDuration: 0, trBase: [0, 0, 0], trDelta: [0, 0, 200] } as const;
  const lift = { number: 80, eType: EntityType.MOVER, pos };
  const riding = (time: number) => snapshot(time, { groundEntityNum: 80, origin: [0, 0, 24 + time / 5] }, [lift]);
  const backlog = backlogOf(riding(0), riding(50));
  backlog.advance(false);
  expect(backlog.compose(10).ps.origin[2]).toBeCloseTo(26);
});

test.each([
  [false, [70, 90]],
  [true, [70, 91]],
])('with early missiles %s, the entities ahead of the next world are %j', (early, numbers) => {
  const missile = (number: number) => ({ number, eType: EntityType.MISSILE });
  const backlog = filled(
    new Backlog(early),
    snapshot(0, {}, [item, missile(90)]),
    snapshot(50, {}, [item, missile(91)]),
  );
  backlog.advance(false);
  expect(backlog.compose(8).entities.map(({ number }) => number)).toEqual(numbers);
});
