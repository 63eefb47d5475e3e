import fc from 'fast-check';
import { Contents, Surface } from '../../src/bsp';
import { move, type Physics } from '../../src/movement';
import { profileOf, ServerSettings } from '../../src/profile';
import { snap } from '../../src/movement/vector';
import {
  Button,
  EMPTY_ENTITY,
  EMPTY_PLAYERSTATE,
  ENTITYNUM_NONE,
  type EntityState,
  EntityType,
  type PlayerState,
  PmFlag,
  PmType,
  TrType,
  type Usercmd,
} from '../../src/q3proto';
import {
  BASEQ3,
  type Block,
  FLOOR,
  mapOf,
  modelEntity,
  OPENARENA,
  otherPlayer,
  player,
  STANDING,
  usercmd,
  withElement,
} from './boxes';

interface Run {
  ms: number;
  keys?: Partial<Usercmd>;
  from?: Partial<PlayerState>;
  blocks?: Block[];
  model?: Block[];
  entities?: EntityState[];
  physics?: Physics;
  frameMs?: number;
}

/** The playerstate after each usercmd. */
function track({
  ms,
  keys,
  from,
  blocks = [],
  model = [],
  entities = [],
  physics = OPENARENA,
  frameMs = 8,
}: Run): PlayerState[] {
  const around = { collision: mapOf([FLOOR, ...blocks], model), entities, time: 1000 };
  let ps = player(from);
  const start = ps.commandTime;
  return Array.from(
    { length: ms / frameMs },
    (_, i) => (ps = move(ps, usercmd(start + (i + 1) * frameMs, keys), around, physics)),
  );
}

const after = (run: Run): PlayerState => track(run).at(-1)!;
const speedOf = ({ velocity }: PlayerState): number => Math.hypot(velocity[0], velocity[1]);
const jumpHeight = (run: Partial<Run>): number =>
  Math.max(...track({ ms: 800, keys: { upmove: 127 }, ...run }).map((ps) => ps.origin[2])) - STANDING;

const FORWARD = { forwardmove: 127 };
const ledge = (height: number): Block => ({ mins: [100, -500, 0], maxs: [2000, 500, height] });
const pool = (depth: number): Block => ({
  mins: [-2000, -2000, 0],
  maxs: [2000, 2000, depth],
  contents: Contents.WATER,
});

describe('on foot', () => {
  test.each([
    ['straight', FORWARD, 320],
    ['diagonally', { forwardmove: 127, rightmove: 127 }, 320],
    ['ducked', { forwardmove: 127, upmove: -127 }, 80],
    ['while typing', { forwardmove: 127, buttons: Button.TALK }, 0],
  ])('top speed %s', (_, keys, speed) => {
    expect(speedOf(after({ ms: 2000, keys }))).toBeCloseTo(speed, 1);
  });

  test('friction stops a runner, but not on ice or while knocked back', () => {
    const from = { velocity: [320, 0, 0] } as const;
    expect(speedOf(after({ ms: 400, from }))).toBe(0);
    const ice = { mins: [-500, -500, 0], maxs: [500, 500, 8], surfaceFlags: Surface.SLICK } as const;
    expect(
      speedOf(after({ ms: 400, from: { ...from, origin: [0, 0, STANDING + 8] }, blocks: [ice] })),
    ).toBeGreaterThanOrEqual(320);
    const knocked = track({ ms: 160, from: { ...from, pm_flags: PmFlag.TIME_KNOCKBACK, pm_time: 100 } });
    expect(speedOf(knocked[11])).toBeGreaterThanOrEqual(320);
    expect(knocked[12]).toMatchObject({ pm_flags: 0, pm_time: 0 });
    expect(speedOf(knocked[19])).toBeLessThan(250);
  });

  test('a step of 18 is climbed, and one of 19 is a wall', () => {
    expect(after({ ms: 800, keys: FORWARD, blocks: [ledge(18)] }).origin[2]).toBeCloseTo(STANDING + 18, 2);
    expect(after({ ms: 800, keys: FORWARD, blocks: [ledge(19)] }).origin[0]).toBeCloseTo(100 - 15.125, 1);
  });

  test('a wall deflects, and a corner stops', () => {
    const keys = { forwardmove: 127, rightmove: -127 };
    expect(after({ ms: 1200, keys, blocks: [ledge(200)] }).origin[1]).toBeGreaterThan(200);
    const cornered = after({ ms: 1200, keys, blocks: [ledge(200), { mins: [-500, 150, 0], maxs: [500, 200, 200] }] });
    expect(cornered.origin[0]).toBeCloseTo(84.875, 1);
    expect(cornered.origin[1]).toBeCloseTo(134.875, 1);
  });

  test('a player stays ducked under a low ceiling', () => {
    const from = { pm_flags: PmFlag.DUCKED };
    expect(after({ ms: 8, from, blocks: [{ mins: [-50, -50, 48], maxs: [50, 50, 60] }] }).viewheight).toBe(12);
    expect(after({ ms: 8, from }).viewheight).toBe(26);
  });

  test('movementDir follows the keys', () => {
    expect(after({ ms: 8, keys: { forwardmove: -127, rightmove: 127 } }).movementDir).toBe(5);
    expect(after({ ms: 8, from: { movementDir: 2 } }).movementDir).toBe(1);
  });
});

describe('jumping', () => {
  test('reaches v²/2g without snapping, and more where 6.4 a frame is rounded to 6', () => {
    expect(jumpHeight({})).toBeCloseTo(270 ** 2 / 1600, 1);
    expect(jumpHeight({ physics: BASEQ3 })).toBeCloseTo(48.5, 0);
  });

  test('needs the key to be let go in between, and the respawn click to be over', () => {
    expect(after({ ms: 1000, keys: { upmove: 127 } }).origin[2]).toBeCloseTo(STANDING, 0);
    expect(jumpHeight({ keys: { upmove: 127, buttons: Button.ATTACK }, from: { pm_flags: PmFlag.RESPAWNED } })).toBe(0);
  });

  test('a hard landing starts the timer', () => {
    const fall = track({ ms: 800, from: { origin: [0, 0, 100], groundEntityNum: ENTITYNUM_NONE } });
    expect(fall.find((ps) => ps.groundEntityNum !== ENTITYNUM_NONE)).toMatchObject({
      pm_flags: PmFlag.TIME_LAND,
      pm_time: 250,
    });
  });

  test('strafing in the air gains speed, unless dmflags forbids it', () => {
    const run = { ms: 400, keys: { rightmove: 127 }, from: { origin: [0, 0, 500], velocity: [320, 0, 0] } } as const;
    expect(speedOf(after(run))).toBeGreaterThan(340);
    expect(speedOf(after({ ...run, physics: { ...OPENARENA, directAcceleration: true } }))).toBeLessThan(320);
  });
});

describe('in water', () => {
  test('wading and swimming are slower, and an idle swimmer sinks', () => {
    expect(speedOf(after({ ms: 2000, keys: FORWARD, blocks: [pool(10)] }))).toBeCloseTo((320 * 5) / 6, 1);
    const deep = { ms: 2000, blocks: [pool(1000)], from: { origin: [0, 0, 500] } } satisfies Run;
    expect(speedOf(after({ ...deep, keys: FORWARD }))).toBeCloseTo(160, 1);
    expect(after(deep).velocity[2]).toBeCloseTo(-60, 1);
  });

  test('a swimmer at the surface is thrown onto the bank', () => {
    const swim = track({ ms: 2000, keys: FORWARD, blocks: [pool(200), ledge(200)], from: { origin: [0, 0, 190] } });
    expect(swim.some((ps) => ps.pm_flags & PmFlag.TIME_WATERJUMP)).toBe(true);
    expect(swim.at(-1)!.origin[2]).toBeCloseTo(200 + STANDING, 0);
  });
});

describe('entities', () => {
  test('another player blocks the living only', () => {
    const run = { ms: 800, keys: FORWARD, entities: [otherPlayer([100, 0, 24])] };
    expect(after(run).origin[0]).toBeCloseTo(100 - 30.125, 1);
    expect(after({ ...run, from: { pm_type: PmType.SPECTATOR } }).origin[0]).toBeGreaterThan(150);
  });

  test('a rocket that a mod has made solid blocks nobody', () => {
    const rocket = { ...otherPlayer([100, 0, 24]), number: 100, eType: EntityType.MISSILE };
    expect(after({ ms: 800, keys: FORWARD, entities: [rocket] })).toEqual(after({ ms: 800, keys: FORWARD }));
  });

  test("a lift stands where it is at the snapshot's time", () => {
    const pos = {
      ...EMPTY_ENTITY.pos,
      trType: TrType.LINEAR_STOP,
      trTime: 500,
      trDuration: 2000,
      trDelta: [0, 0, 100],
    } as const;
    const model: Block[] = [{ mins: [-50, -50, 0], maxs: [50, 50, 10] }];
    const landed = after({
      ms: 800,
      from: { origin: [0, 0, 100] },
      model,
      entities: [modelEntity(EntityType.MOVER, { pos })],
    });
    expect(landed.groundEntityNum).toBe(100);
    expect(landed.origin[2]).toBeCloseTo(60 + STANDING, 0);
  });

  test('a jump pad sets the velocity, and does not block', () => {
    const entities = [modelEntity(EntityType.PUSH_TRIGGER, { origin2: [50, 0, 700] })];
    const run = track({ ms: 800, keys: FORWARD, model: [{ ...ledge(40), contents: Contents.TRIGGER }], entities });
    expect(run.find((ps) => ps.jumppad_ent === 100)?.velocity).toEqual([50, 0, 700]);
    expect(run.at(-1)!.jumppad_ent).toBe(0);
  });

  test('a model that the map does not have is nothing', () => {
    const entities = [modelEntity(EntityType.MOVER, { modelindex: 200 })];
    expect(after({ ms: 80, keys: FORWARD, entities })).toEqual(after({ ms: 80, keys: FORWARD }));
  });
});

describe('other ways to move', () => {
  const powerup = (index: number): Partial<PlayerState> => ({
    powerups: withElement(EMPTY_PLAYERSTATE.powerups, index, 1),
  });

  test('flight rises, invulnerability stands still, noclip passes walls, and a hook pulls', () => {
    expect(after({ ms: 1000, keys: { upmove: 127 }, from: powerup(6) }).velocity[2]).toBeCloseTo(320, 1);
    expect(after({ ms: 80, keys: FORWARD, from: powerup(14) })).toMatchObject({
      origin: [0, 0, STANDING],
      viewheight: 12,
    });
    expect(
      after({ ms: 800, keys: FORWARD, from: { pm_type: PmType.NOCLIP }, blocks: [ledge(200)] }).origin[0],
    ).toBeGreaterThan(150);
    const hooked = { pm_flags: PmFlag.GRAPPLE_PULL, origin: [0, 0, 500], grapplePoint: [2000, 0, 500] } as const;
    expect(speedOf(after({ ms: 8, from: hooked }))).toBeCloseTo(800, 1);
  });

  test('the dead slide to a halt and do not turn', () => {
    const from = { stats: EMPTY_PLAYERSTATE.stats, velocity: [300, 0, 0] } as const;
    const corpse = after({ ms: 160, keys: { ...FORWARD, angles: [0, 9000, 0] }, from });
    expect(corpse).toMatchObject({ pm_type: PmType.DEAD, viewheight: -16, viewangles: [0, 0, 0] });
    expect(speedOf(corpse)).toBe(0);
  });
});

describe('usercmds', () => {
  const keys = { forwardmove: 127, upmove: 127 };

  test('the view is offset by delta_angles, and its pitch is limited', () => {
    const ps = after({ ms: 8, keys: { angles: [20000, 49152, 0] }, from: { delta_angles: [0, 32768, 0] } });
    expect(ps.viewangles).toEqual([87.890625, 90, 0]);
    expect(ps.delta_angles[0]).toBe(65536 - 4000);
  });

  test('a long one runs in slices of 66 ms, and for a second at most', () => {
    expect(after({ ms: 198, frameMs: 198, keys: FORWARD })).toEqual(after({ ms: 198, frameMs: 66, keys: FORWARD }));
    expect(after({ ms: 9000, frameMs: 9000, keys }).origin).toEqual(after({ ms: 1000, frameMs: 1000, keys }).origin);
  });

  test('pmove_fixed makes the frame rate irrelevant', () => {
    const physics = { ...BASEQ3, fixedMs: 8 };
    expect(after({ ms: 600, frameMs: 3, keys: FORWARD, physics })).toEqual(
      after({ ms: 600, frameMs: 20, keys: FORWARD, physics }),
    );
    expect(after({ ms: 3, frameMs: 3, physics }).commandTime).toBe(8);
  });

  test('a time near 2^31 changes nothing', () => {
    const commandTime = 2 ** 31 - 1000;
    for (const physics of [BASEQ3, { ...BASEQ3, fixedMs: 8 }]) {
      const late = after({ ms: 700, frameMs: 7, keys, physics, from: { commandTime } });
      expect({ ...late, commandTime: late.commandTime - commandTime }).toEqual(
        after({ ms: 700, frameMs: 7, keys, physics }),
      );
    }
  });

  test('no input takes a player into a wall, or out of float32', () => {
    const collision = mapOf([
      FLOOR,
      ledge(18),
      { mins: [-200, -200, 0], maxs: [-40, 200, 200] },
      { mins: [-200, 40, 44], maxs: [200, 200, 200] },
    ]);
    const axis = fc.integer({ min: -127, max: 127 });
    const step = fc.record({
      ms: fc.integer({ min: 1, max: 130 }),
      yaw: fc.nat(65535),
      forwardmove: axis,
      rightmove: axis,
      upmove: axis,
    });
    const property = fc.property(fc.array(step, { minLength: 30, maxLength: 60 }), (steps) => {
      let ps = player();
      for (const { ms, yaw, ...moves } of steps) {
        ps = move(
          ps,
          usercmd(ps.commandTime + ms, { ...moves, angles: [0, yaw, 0] }),
          { collision, entities: [], time: 0 },
          OPENARENA,
        );
        if (collision.trace(ps.origin, ps.origin, [-15, -15, -24], [15, 15, 16], Contents.SOLID).startsolid)
          return false;
      }
      return [...ps.origin, ...ps.velocity].every((value) => value === Math.fround(value));
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });
});

test('snapping rounds ties to even', () => {
  expect([...snap([0.5, 1.5, 2.5]), ...snap([-0.5, -1.5, -2.5])]).toEqual([0, 2, 2, 0, -2, -2]);
});

test.each([
  ['\\dmflags\\128', '\\pmove_fixed\\0\\pmove_msec\\8', BASEQ3],
  ['', '\\pmove_float\\1\\pmove_msec\\11', OPENARENA],
  ['\\dmflags\\136', '\\pmove_float\\0', { ...BASEQ3, directAcceleration: true }],
  ['\\gamename\\baseoa\\dmflags\\128', '', { ...BASEQ3, directAcceleration: true }],
  ['', '\\pmove_fixed\\1\\pmove_msec\\99', { ...BASEQ3, fixedMs: 33 }],
  ['', '\\pmove_fixed\\1\\pmove_msec\\x\\g_synchronousClients\\1', { ...BASEQ3, fixedMs: 8, synchronous: true }],
])('physics of %s and %s', (serverinfo, systeminfo, physics) => {
  expect(profileOf(new ServerSettings(serverinfo, systeminfo, '')).physics).toEqual(physics);
});
