import { badFrames, drawnFrames, framesOf, measureLag, Recording, settlingTime, trueTrack } from '../../src/lag';
import { Random, type Vec3 } from '../../src/common';
import {
  EMPTY_ENTITY,
  EMPTY_PLAYERSTATE,
  EMPTY_USERCMD,
  EntityFlag,
  type EntityState,
  EntityType,
  type PlayerState,
  PmType,
  type Snapshot,
} from '../../src/q3proto';

const DURATION_MS = 30_000;
const MOVER = 1;
/** Server time less wall time. */
const CLOCK = 100_000;

interface Play {
  game: 'baseoa' | 'baseq3';
  moverFrameMs: number;
  watcherFrameMs: number;
  framesPerPacket: number;
  snapshotMs: number;
  /** How old the mover's position is when it is put in a snapshot. */
  ageMs: number;
  /** How far the watcher's clock trails the stamps of the snapshots as they arrive. */
  bufferMs: number;
  yaw: number;
  isLost(timeMs: number): boolean;
  isHidden(timeMs: number): boolean;
  isDead(timeMs: number): boolean;
  teleportsAt: number[];
  standsStill: boolean;
}

const USUAL: Play = {
  game: 'baseoa',
  moverFrameMs: 8,
  watcherFrameMs: 8,
  framesPerPacket: 1,
  snapshotMs: 50,
  ageMs: 60,
  bufferMs: 55,
  yaw: 0,
  isLost: () => false,
  isHidden: () => false,
  isDead: () => false,
  teleportsAt: [],
  standsStill: false,
};

/** For each millisecond of wall time, the key that acted in it and the mover's state on its own screen after it. */
function strafe({ moverFrameMs, yaw, teleportsAt, standsStill }: Play) {
  const random = new Random('strafe');
  const along = (x: number): Vec3 => [x * Math.sin((yaw * Math.PI) / 180), -x * Math.cos((yaw * Math.PI) / 180), 0];
  let [key, nextReversal, x, speed, eFlags] = [0, 70 * moverFrameMs, 0, 0, 0];
  return Array.from({ length: DURATION_MS + 1 }, (_, ms) => {
    speed = Math.max(-320, Math.min(320, speed + 4 * key));
    x += speed / 1000;
    if (teleportsAt.includes(ms)) [x, eFlags] = [x + 2000, eFlags ^ EntityFlag.TELEPORT_BIT];
    const state = { key, origin: along(x), velocity: along(speed), eFlags };
    if (ms === nextReversal && !standsStill) {
      key = -key || 1;
      nextReversal += moverFrameMs * Math.round(random.between(350, 700) / moverFrameMs);
    }
    return state;
  });
}

function snapshotOf(serverTime: number, ps: Partial<PlayerState>, entities: EntityState[] = []): Snapshot {
  return { serverTime, snapFlags: 0, areamask: new Uint8Array(), ps: { ...EMPTY_PLAYERSTATE, ...ps }, entities };
}

function recordingOf(clientNum: number, game: string): Recording {
  const recording = new Recording();
  const configstrings = new Map([[0, `\\gamename\\${game}`]]);
  const gamestate = { clientNum, configstrings, baselines: new Map(), checksumFeed: 0, serverCommandSequence: 0 };
  recording.received({ gamestate }, 0);
  return recording;
}

/** Both clients' packets. The watcher draws the mover exactly `ageMs + bufferMs` late while it has a next snapshot. */
function record(changes: Partial<Play> = {}): { watcher: Recording; mover: Recording } {
  const play = { ...USUAL, ...changes };
  const states = strafe(play);
  const [watcher, mover] = [recordingOf(0, play.game), recordingOf(MOVER, play.game)];

  const sender = (recording: Recording, frameMs: number) => {
    const usercmdAt = (ms: number) => ({
      ...EMPTY_USERCMD,
      serverTime: CLOCK + ms - frameMs - play.bufferMs,
      angles: [0, Math.round((play.yaw * 65536) / 360), 0] as const,
      rightmove: 127 * (states[ms]?.key ?? 0),
    });
    return (ms: number): void => {
      if (ms % (frameMs * play.framesPerPacket) !== 0) return;
      // Each packet repeats the usercmds of the one before.
      const ago = Array.from({ length: 2 * play.framesPerPacket }, (_, n) => n * frameMs).reverse();
      recording.sent({ usercmds: ago.map((each) => usercmdAt(ms - each)) }, ms);
    };
  };
  const senders = [sender(watcher, play.watcherFrameMs), sender(mover, play.moverFrameMs)];

  for (let ms = 300; ms <= DURATION_MS; ms++) {
    for (const send of senders) send(ms);
    if (ms % 50 === 0) {
      const frame = ms - 60 - ((ms - 60) % play.moverFrameMs);
      const commandTime = CLOCK + frame - play.moverFrameMs - play.bufferMs;
      const pm_type = play.isDead(frame) ? PmType.DEAD : PmType.NORMAL;
      mover.received({ snapshot: snapshotOf(CLOCK + ms, { ...states[frame], commandTime, pm_type }) }, ms);
    }
    if (ms % play.snapshotMs === 0 && !play.isLost(ms)) {
      const { origin, velocity, eFlags } = states[ms - play.ageMs];
      const entity: EntityState = {
        ...EMPTY_ENTITY,
        number: MOVER,
        eType: EntityType.PLAYER,
        eFlags: eFlags | (play.isDead(ms - play.ageMs) ? EntityFlag.DEAD : 0),
        pos: { ...EMPTY_ENTITY.pos, trBase: origin, trDelta: velocity },
      };
      watcher.received({ snapshot: snapshotOf(CLOCK + ms, {}, play.isHidden(ms) ? [] : [entity]) }, ms);
    }
  }
  return { watcher, mover };
}

function measure(changes: Partial<Play> = {}) {
  const { watcher, mover } = record(changes);
  return measureLag(watcher, mover)!;
}

function expectNear(value: number, expected: number, tolerance: number): void {
  expect(value).toBeGreaterThanOrEqual(expected - tolerance);
  expect(value).toBeLessThanOrEqual(expected + tolerance);
}

describe('lag on streams where it is known', () => {
  test.each<[string, Partial<Play>]>([
    ['20 snapshots a second', {}],
    ['a snapshot for each frame', { snapshotMs: 8, ageMs: 5, bufferMs: 12 }],
    ['clients that send every fifth frame', { framesPerPacket: 5 }],
    ['a watcher at 60 fps and a mover at 250', { watcherFrameMs: 17, moverFrameMs: 4 }],
    ['a watcher at 250 fps and a mover at 60', { watcherFrameMs: 4, moverFrameMs: 16, framesPerPacket: 2 }],
    ['baseq3', { game: 'baseq3' }],
    ['a mover that faces no axis', { yaw: 217 }],
    ['a slow link', { ageMs: 200 }],
  ])('%s', (_, changes) => {
    const { ageMs, bufferMs, snapshotMs, moverFrameMs, watcherFrameMs } = { ...USUAL, ...changes };
    const lag = measure(changes);
    expectNear(lag.displayLagMs, ageMs + bufferMs, 0.3);
    // A snapshot has weight from one interval before its time, and the change falls anywhere in that interval. A key acts
    // over the frame before the one that reads it, and the watcher's next frame is half of one away.
    expectNear(lag.reactionMs, ageMs + bufferMs - snapshotMs / 2 - moverFrameMs + watcherFrameMs / 2 + 2, 4);
    expect(lag.keyChanges).toBeGreaterThan(20);
    expect(lag.badShare).toBe(0);
  });

  test('extrapolation lowers display lag but not reaction', () => {
    const [patient, hasty] = [measure({ bufferMs: 50 }), measure({ bufferMs: 10 })];
    expect(patient.displayLagMs - hasty.displayLagMs).toBeGreaterThan(30);
    expectNear(hasty.reactionMs, patient.reactionMs, 2);
    expect(hasty.badShare).toBeGreaterThan(0);
  });

  test('teleports, deaths and time out of sight are left out', () => {
    const lag = measure({
      teleportsAt: [5000, 12_345],
      isDead: (ms) => ms > 10_000 && ms < 12_345,
      isHidden: (ms) => ms > 20_000 && ms < 24_000,
    });
    expectNear(lag.displayLagMs, 115, 0.3);
    expectNear(lag.reactionMs, measure().reactionMs, 3);
    expect(lag.badShare).toBe(0);
    expectNear(lag.frames, (DURATION_MS - 2345 - 4000 - 300) / 8, 80);
  });

  test('a window limits what is measured', () => {
    const { watcher, mover } = record();
    const lag = measureLag(watcher, mover, { fromMs: 4000, toMs: 8000 })!;
    expect(lag.frames).toBe(500);
    expectNear(lag.keyChanges, 8, 2);
  });

  test('there is no figure for a mover who is never seen, or who never moves', () => {
    expect(measure({ isHidden: () => true })).toBeUndefined();
    expect(measure({ standsStill: true })).toBeUndefined();
    expect(measureLag(new Recording(), new Recording())).toBeUndefined();
  });
});

describe('the drawn track', () => {
  test('frames that sent no packet are placed between those that did', () => {
    const times = framesOf(record({ framesPerPacket: 5 }).watcher.levels[0]).map(({ timeMs }) => timeMs);
    expect(times.length).toBeGreaterThan(3000);
    expect(times).toEqual(times.map((_, i) => times[0] + 8 * i));
  });

  test('a snapshot counts only from the first frame that begins after it arrived', () => {
    const { watcher } = record({ bufferMs: 30 });
    const drawn = drawnFrames(watcher, MOVER);
    const drawnAt = (ms: number) => drawn.find(({ timeMs }) => timeMs === ms)!.newest;
    const arrivedAt = (ms: number) =>
      watcher.levels[0].snapshots.find(({ timeMs }) => timeMs === ms)!.snapshot.entities[0];
    expect(drawnAt(2000)).toBe(arrivedAt(1950));
    expect(drawnAt(2008)).toBe(arrivedAt(2000));
  });

  test('without a next snapshot baseq3 freezes and then jumps, while OpenArena carries on', () => {
    const isLost = (ms: number): boolean => ms % 1000 === 0;
    const [quake, openArena] = (['baseq3', 'baseoa'] as const).map((game) => {
      const { watcher, mover } = record({ game, isLost });
      return badFrames(drawnFrames(watcher, MOVER), trueTrack(mover), [115]);
    });
    expect(quake.freezes.length).toBeGreaterThan(80);
    expect(quake.jumps.length).toBeGreaterThan(15);
    expect(openArena.freezes.length).toBeLessThan(5);
    expect(openArena.jumps.length).toBeLessThan(quake.jumps.length);
  });

  test('it settles on the true track only at its own lag', () => {
    const { watcher, mover } = record({ isHidden: (ms) => ms < 3000 });
    const [drawn, truth] = [drawnFrames(watcher, MOVER), trueTrack(mover)];
    expect(settlingTime(drawn, truth, 115)).toBe(3056);
    expect(settlingTime(drawn, truth, 20)).toBeUndefined();
  });
});
