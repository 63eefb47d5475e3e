import { type Collision, Contents } from '../../src/bsp';
import { Random } from '../../src/common';
import { move, type Physics, Predictor } from '../../src/movement';
import {
  EMPTY_ENTITY,
  EMPTY_PLAYERSTATE,
  EntityFlag,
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
  FLOOR,
  mapOf,
  modelEntity,
  OPENARENA,
  otherPlayer,
  player,
  snapshotOf,
  STANDING,
  usercmd,
  withElement,
} from './boxes';

const FLAT = mapOf([FLOOR], [FLOOR]);
const FORWARD = { forwardmove: 127 };

describe('prediction', () => {
  const usercmds = [8, 16, 24, 32].map((time) => usercmd(time, FORWARD));
  const states = [player()];
  for (const cmd of usercmds)
    states.push(move(states.at(-1)!, cmd, { collision: FLAT, entities: [], time: 0 }, BASEQ3));

  test('runs each usercmd once, and drops those that the server has run', () => {
    const predictor = new Predictor(FLAT, BASEQ3);
    predictor.addUsercmds(usercmds.slice(0, 2));
    expect(predictor.state).toBeUndefined();
    predictor.setSnapshot(snapshotOf(0, states[0]));
    predictor.addUsercmds(usercmds.slice(1));
    expect(predictor.path).toEqual(states.map((ps) => ps.origin));

    predictor.setSnapshot(snapshotOf(50, states[3]));
    expect(predictor.lastCheck).toEqual({ error: 0, outsideForce: false });
    expect(predictor.path).toHaveLength(2);
    expect(predictor.state).toEqual(states[4]);
  });

  test.each([
    ['dead', { stats: EMPTY_PLAYERSTATE.stats }, BASEQ3],
    ['spectating', { pm_type: PmType.SPECTATOR }, BASEQ3],
    ['following', { pm_flags: PmFlag.FOLLOW }, BASEQ3],
    ['in the intermission', { pm_type: PmType.INTERMISSION }, BASEQ3],
    ['under g_synchronousClients', {}, { ...BASEQ3, synchronous: true }],
  ])('there is none while %s', (_, changes, physics) => {
    const predictor = new Predictor(FLAT, physics);
    predictor.setSnapshot(snapshotOf(0, player(changes)));
    predictor.addUsercmds(usercmds);
    expect(predictor.state).toBeUndefined();
  });

  test('there is none from touching a teleporter until the server has moved the player', () => {
    const gate = mapOf([FLOOR], [{ mins: [16, -50, 0], maxs: [17, 50, 50], contents: Contents.TRIGGER }]);
    const entities = [modelEntity(EntityType.TELEPORT_TRIGGER)];
    const predictor = new Predictor(gate, BASEQ3);
    predictor.setSnapshot(snapshotOf(0, states[0], entities));
    predictor.addUsercmds([...usercmds, usercmd(900, FORWARD)]);
    expect(predictor.state).toBeUndefined();
    predictor.setSnapshot(snapshotOf(50, states[1], entities));
    expect(predictor.state).toBeUndefined();
    predictor.setSnapshot(
      snapshotOf(100, { ...states[4], origin: [500, 0, 30], eFlags: EntityFlag.TELEPORT_BIT }, entities),
    );
    expect(predictor.state?.commandTime).toBe(900);
  });

  test("a usercmd with the last map's time does not shut out the new map's", () => {
    const predictor = new Predictor(FLAT, BASEQ3);
    predictor.addUsercmds([usercmd(600_000)]);
    predictor.setSnapshot(snapshotOf(0, states[0]));
    predictor.addUsercmds(usercmds);
    expect(predictor.state).toEqual(states[4]);
  });

  test('ends when the server falls silent, and resumes with it', () => {
    const predictor = new Predictor(FLAT, BASEQ3);
    predictor.setSnapshot(snapshotOf(0, states[0]));
    predictor.addUsercmds(Array.from({ length: 1000 }, (_, i) => usercmd(8 * (i + 1))));
    expect(predictor.state).toBeUndefined();
    predictor.setSnapshot(snapshotOf(8000, player({ commandTime: 7920 })));
    expect(predictor.state?.commandTime).toBe(8000);
  });
});

/** A server and a predictor in virtual time, 100 ms of usercmds apart. The player changes keys at every turn. */
class PredictorRun {
  readonly predictor = new Predictor(FLAT, BASEQ3);
  physics: Physics = BASEQ3;
  collision: Collision = FLAT;
  loss = 0;
  idle = false;
  entities: EntityState[] = [];
  /** What the server does to the player before each snapshot. */
  interfere = (ps: PlayerState): PlayerState => ps;

  private readonly random = new Random(1);
  private readonly underWay: Usercmd[] = [];
  private keys: Partial<Usercmd> = {};
  private ps: PlayerState;

  constructor(
    private time = 0,
    private readonly serverFrameMs = 50,
  ) {
    this.ps = player({ commandTime: time });
  }

  /** Returns how long `agrees` took to change, if it did. */
  play(ms: number): number | undefined {
    const { agrees } = this.predictor;
    let changedAfter: number | undefined;
    for (let elapsed = 1; elapsed <= ms; elapsed++) {
      if (++this.time % 8 === 0) this.sendUsercmd();
      if (this.time % this.serverFrameMs !== 0) continue;
      this.ps = this.interfere(this.ps);
      this.predictor.setSnapshot(snapshotOf(this.time, this.ps, this.entities));
      if (this.predictor.agrees !== agrees) changedAfter ??= elapsed;
    }
    return changedAfter;
  }

  private sendUsercmd(): void {
    const { random, collision, time } = this;
    if (random.chance(0.1))
      this.keys = { forwardmove: 127, rightmove: random.pick([-127, 0, 127]), upmove: random.chance(0.05) ? 127 : 0 };
    const cmd = usercmd(time, this.idle ? {} : { ...this.keys, angles: [0, (time * 30) % 65536, 0] });
    this.predictor.addUsercmds([cmd]);
    this.underWay.push(cmd);
    const arrived = this.underWay.length > 12 ? this.underWay.shift() : undefined;
    if (arrived && !random.chance(this.loss))
      this.ps = move(this.ps, arrived, { collision, entities: [], time }, this.physics);
  }
}

describe('the self-check', () => {
  const shove = (ps: PlayerState): PlayerState => ({
    ...ps,
    velocity: [ps.velocity[0] + 40, ps.velocity[1], ps.velocity[2]],
  });

  describe.each([
    ['20 Hz', 0, 50],
    ['125 Hz', 0, 8],
    ['20 Hz, near 2^31', 2 ** 31 - 30_000, 50],
  ])('with a server at %s', (_, start, frameMs) => {
    test.each<[string, Partial<PredictorRun>]>([
      ['other snapping', { physics: OPENARENA }],
      ['other acceleration', { physics: { ...BASEQ3, directAcceleration: true } }],
      ['other slices', { physics: { ...BASEQ3, fixedMs: 11 } }],
      ['a map whose floor is lower', { collision: mapOf([{ ...FLOOR, maxs: [8192, 8192, -2] }]) }],
      ['a force with no trace in the snapshots', { interfere: shove }],
    ])('goes off within a second of %s', (_, difference) => {
      const run = new PredictorRun(start, frameMs);
      expect(run.play(1000)).toBeUndefined();
      expect(Object.assign(run, difference).play(1000)).toBeDefined();
    });

    test('goes off for a player who stands still on a floor that our map lacks', () => {
      const run = Object.assign(new PredictorRun(start, frameMs), { idle: true });
      const predictor = new Predictor(mapOf([{ ...FLOOR, maxs: [8192, 8192, -8] }]), BASEQ3);
      expect(Object.assign(run, { predictor }).play(1000)).toBeDefined();
    });
  });

  test('comes back on after seconds of agreement in motion, not at rest', () => {
    const run = new PredictorRun();
    run.physics = OPENARENA;
    run.play(2000);
    Object.assign(run, { physics: BASEQ3, idle: true });
    expect(run.play(10_000)).toBeUndefined();
    run.idle = false;
    expect(run.play(6000)).toBeGreaterThan(2000);
    expect(run.predictor.agrees).toBe(true);
  });

  test.each([0.03, 0.1])('stays on when %d of the usercmds never arrive', (loss) => {
    expect(Object.assign(new PredictorRun(), { loss }).play(10_000)).toBeUndefined();
  });

  test.each<[string, (ps: PlayerState, run: PredictorRun) => Partial<PlayerState>]>([
    ['damage', (ps) => ({ stats: withElement(ps.stats, 0, ps.stats[0] - 1) })],
    ['knockback without damage', () => ({ pm_flags: PmFlag.TIME_KNOCKBACK, pm_time: 50 })],
    ['teleports', (ps) => ({ eFlags: ps.eFlags ^ EntityFlag.TELEPORT_BIT })],
    ['respawns', (ps) => ({ persistant: withElement(ps.persistant, 4, ps.persistant[4] + 1) })],
    ['haste', (ps) => ({ speed: ps.speed === 320 ? 416 : 320 })],
    ['contact', ({ origin }, run) => ((run.entities = [otherPlayer([origin[0] - 31, origin[1], origin[2]])]), {})],
    [
      'a lift',
      (_, run) => {
        const pos = { ...EMPTY_ENTITY.pos, trType: TrType.LINEAR, trDelta: [50, 0, 0] } as const;
        run.entities = [modelEntity(EntityType.MOVER, { pos })];
        return {};
      },
    ],
  ])('stays on through %s', (_, evidence) => {
    const run = new PredictorRun();
    run.interfere = (ps) => ({ ...shove(ps), ...evidence(ps, run) });
    expect(run.play(3000)).toBeUndefined();
    expect(run.predictor.lastCheck?.outsideForce).toBe(true);
  });

  test.each([
    ['near', 20, true],
    ['far away', 2000, false],
  ])('between thinned snapshots, a bullet that lands %s (%d units) excuses a push: %s', (_, distance, excuses) => {
    const run = new PredictorRun(0, 100);
    run.interfere = (ps) => {
      const pos = { ...EMPTY_ENTITY.pos, trBase: [ps.origin[0] + distance, ps.origin[1], ps.origin[2]] } as const;
      run.entities = [{ ...EMPTY_ENTITY, number: 90, eType: EntityType.EVENTS + 48, pos }];
      return shove(ps);
    };
    run.play(2000);
    expect(run.predictor.agrees).toBe(excuses);
  });

  test('stays on where rounding decides whether a player can stand up', () => {
    const roofAt = (z: number): Collision => mapOf([FLOOR, { mins: [-8192, -8192, z], maxs: [8192, 8192, 100] }]);
    const predictor = new Predictor(roofAt(STANDING + 32.0001), BASEQ3);
    const server = { collision: roofAt(STANDING + 32), entities: [], time: 0 };
    let ps = player({ pm_flags: PmFlag.DUCKED });
    for (let time = 50; time <= 1000; time += 50) {
      predictor.addUsercmds([usercmd(time, FORWARD)]);
      ps = move(ps, usercmd(time, FORWARD), server, BASEQ3);
      predictor.setSnapshot(snapshotOf(time, ps));
    }
    expect(predictor.lastCheck?.error).toBeGreaterThan(1);
    expect(predictor.agrees).toBe(true);
  });

  test('stays on while a player who gets nowhere has some other velocity', () => {
    const interfere = (ps: PlayerState): PlayerState => ({ ...ps, velocity: [0.9, 0, 0] });
    expect(Object.assign(new PredictorRun(), { idle: true, interfere }).play(1000)).toBeUndefined();
  });

  test('stays on while a player creeps on the server and is stuck here', () => {
    const interfere = (ps: PlayerState): PlayerState => ({
      ...ps,
      origin: withElement(ps.origin, 0, ps.origin[0] + 0.4),
    });
    const run = Object.assign(new PredictorRun(), { idle: true, interfere });
    expect(run.play(1000)).toBeUndefined();
    expect(run.predictor.lastCheck?.error).toBeCloseTo(0.4);
  });

  test('a distant player and a lift at rest excuse nothing', () => {
    const entities = [otherPlayer([5000, 0, 24]), modelEntity(EntityType.MOVER)];
    expect(Object.assign(new PredictorRun(), { entities, interfere: shove }).play(1000)).toBeDefined();
  });
});
