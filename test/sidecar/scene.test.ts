// The scene by itself, frame by frame. A peer in slot 1 runs along x, and the server shows it SERVER_DELAY_MS late.

import type { Pose } from '../../src/mesh';
import type { Vec3 } from '../../src/common';
import {
  EMPTY_ENTITY,
  EMPTY_PLAYERSTATE,
  EntityFlag,
  type EntityState,
  EntityType,
  type Snapshot,
  type Trajectory,
  TrType,
} from '../../src/q3proto';
import { Scene } from '../../src/sidecar/scene/scene';
import { PoseHistory } from '../../src/sidecar/scene/pose-history';
import { maxGainMs } from '../../src/sidecar/scene/view';
import { entityOf } from '../../src/sidecar/snapshots';
import { Backlog } from '../../src/sidecar/timeline/backlog';
import { Counters, type View } from '../../src/sidecar';

const PEER = 1;
const FRAME_MS = 10;
const SNAPSHOT_MS = 50;
const SERVER_DELAY_MS = 100;
/** In units a millisecond. */
const SPEED = 0.32;
const STEP = SPEED * FRAME_MS;

const trajectory = (trType: number, trBase: Vec3, trDelta: Vec3 = [0, 0, 0], trTime = 0): Trajectory => ({
  trType,
  trTime,
  trDuration: 0,
  trBase,
  trDelta,
});
const peerAt = (time: number): Vec3 => [SPEED * time, 0, 24];

function poseAt(commandTime: number): Pose {
  const serverTime = commandTime - (commandTime % SNAPSHOT_MS);
  return {
    commandTime,
    origin: peerAt(commandTime),
    velocity: [1000 * SPEED, 0, 0],
    pitch: 0,
    yaw: 45,
    movementDir: 2,
    teleportBit: false,
    mover: undefined,
    basis: { serverTime, commandTime: serverTime - SERVER_DELAY_MS },
  };
}

/** Plays the timeline's part: one pose and one snapshot a frame, and a real snapshot always in hand ahead of it. */
class Rehearsal {
  time = 1000;
  meshed = true;
  maxGainMs = () => Infinity;
  pose: (time: number) => Pose | undefined = poseAt;
  /** What the server's snapshot of that time has for the peer, and besides it. */
  peer: (time: number) => Partial<EntityState> = () => ({});
  others: (time: number) => Partial<EntityState>[] = () => [];

  readonly collision = undefined;
  readonly path = [];
  readonly snapshotIntervalMs = SNAPSHOT_MS;
  readonly smoothClients = false;
  readonly scene = new Scene(new Counters());
  private readonly backlog = new Backlog(false);

  readonly clockOffset = 0;
  readonly usesMesh = (): boolean => this.meshed;

  /** Where the plain game draws the peer in the last frame. */
  get plainX(): number {
    return peerAt(this.time - SERVER_DELAY_MS)[0];
  }

  frame(): Snapshot {
    const { backlog, scene } = this;
    if (!backlog.world) {
      this.receive(this.time);
      this.receive(this.time + SNAPSHOT_MS);
      backlog.advance(true);
    }
    const time = (this.time += FRAME_MS);
    if (time % SNAPSHOT_MS === 0) this.receive(time + SNAPSHOT_MS);
    const pose = this.pose(time);
    if (pose) scene.notePose(PEER, pose, 8, time);
    const [release] = backlog.releaseUpTo(time, time - FRAME_MS);
    return scene.draw(release, this);
  }

  /** The peer as it is drawn in each frame of the next `ms`. */
  play(ms: number): EntityState[] {
    return Array.from({ length: ms / FRAME_MS }, () => entityOf(this.frame(), PEER)!);
  }

  /** How far ahead of the plain game the peer is drawn once things have settled, in ms. */
  settledGainMs(): number {
    return (xOf(this.play(1000).at(-1)!) - this.plainX) / SPEED;
  }

  private receive(serverTime: number): void {
    const pos = trajectory(TrType.INTERPOLATE, peerAt(serverTime - SERVER_DELAY_MS), [1000 * SPEED, 0, 0]);
    const peer = { number: PEER, eType: EntityType.PLAYER, pos, ...this.peer(serverTime) };
    const snapshot: Snapshot = {
      serverTime,
      snapFlags: 0,
      areamask: new Uint8Array(),
      ps: { ...EMPTY_PLAYERSTATE, origin: [0, 1000, 24] },
      entities: [peer, ...this.others(serverTime)].map((entity) => ({ ...EMPTY_ENTITY, ...entity })),
    };
    this.scene.noteSnapshot(snapshot);
    this.backlog.push(snapshot, []);
  }
}

const xOf = ({ pos }: EntityState): number => pos.trBase[0];
const stepsOf = (drawn: readonly EntityState[]): number[] => drawn.slice(1).map((it, i) => xOf(it) - xOf(drawn[i]));

/** Half a pose behind the newest. */
const FULL_GAIN_MS = SERVER_DELAY_MS - FRAME_MS / 2;

describe('views', () => {
  test.each<[View, number, number]>([
    ['aim', 80, 80],
    ['aim', 30, 30],
    // The plain game shows a turn 25 ms before its time.
    ['aim', 20, 0],
    ['aim', 0, 0],
    ['balanced', 80, FULL_GAIN_MS],
    ['balanced', 30, 60],
    ['balanced', 0, 0],
    ['fresh', 30, FULL_GAIN_MS],
    ['fresh', 0, FULL_GAIN_MS],
  ])(
    '%s, where shots are tested %d ms ahead of the plain picture, draws a peer %d ms sooner',
    (view, leadMs, gainMs) => {
      const rehearsal = new Rehearsal();
      rehearsal.maxGainMs = () => maxGainMs(view, leadMs);
      expect(rehearsal.settledGainMs()).toBeCloseTo(gainMs);
    },
  );
});

describe('a change of source', () => {
  /** What the lag benchmark calls a bad frame. */
  const isBad = (step: number): boolean => Math.abs(step - STEP) > 0.75 * STEP;

  test.each<[string, (it: Rehearsal) => void]>([
    ['its poses stop', (it) => (it.pose = () => undefined)],
    ['it is no longer trusted', (it) => (it.meshed = false)],
  ])("when %s, a peer glides back to the server's picture within 250 ms", (_, happen) => {
    const rehearsal = new Rehearsal();
    const before = rehearsal.play(1000).slice(-1);
    happen(rehearsal);
    const drawn = [...before, ...rehearsal.play(250)];
    expect(stepsOf(drawn).filter(isBad)).toEqual([]);
    expect(xOf(drawn.at(-1)!)).toBeCloseTo(rehearsal.plainX);
    expect(rehearsal.scene.busy).toBe(false);
  });

  test('one who joins the mesh in full view glides ahead', () => {
    const rehearsal = new Rehearsal();
    rehearsal.meshed = false;
    const before = rehearsal.play(200);
    rehearsal.meshed = true;
    expect(stepsOf([...before, ...rehearsal.play(300)]).filter(isBad)).toEqual([]);
    expect(rehearsal.settledGainMs()).toBeCloseTo(FULL_GAIN_MS);
  });

  test('three lost poses do not show', () => {
    const rehearsal = new Rehearsal();
    rehearsal.play(1000);
    rehearsal.pose = (time) => (time > 2050 && time <= 2080 ? undefined : poseAt(time));
    for (const step of stepsOf(rehearsal.play(200))) expect(step).toBeCloseTo(STEP);
  });

  test.each<[string, (it: Rehearsal) => void]>([
    ['is dead', (it) => (it.peer = () => ({ eFlags: EntityFlag.DEAD }))],
    ['has teleported, and its poses have not', (it) => (it.peer = () => ({ eFlags: EntityFlag.TELEPORT_BIT }))],
    ['sends poses that are later than the server', (it) => (it.pose = (time) => poseAt(time - 140))],
  ])('a peer who %s is left where the server has it', (_, prepare) => {
    const rehearsal = new Rehearsal();
    prepare(rehearsal);
    expect(rehearsal.settledGainMs()).toBeCloseTo(0);
  });
});

describe('shots', () => {
  const FIRED_AT = 2100;
  const SHOT = 100;

  /** How far along x each frame moves the shot from where the server has it. */
  function shifts(shot: (muzzle: Vec3) => Partial<EntityState>, read: (drawn: EntityState) => number): number[] {
    const rehearsal = new Rehearsal();
    const [x, y, z] = peerAt(FIRED_AT - SERVER_DELAY_MS);
    rehearsal.others = (time) => (time >= FIRED_AT ? [{ number: SHOT, ...shot([x, y + 14, z + 26]) }] : []);
    rehearsal.play(FIRED_AT - FRAME_MS - rehearsal.time);
    return Array.from({ length: 20 }, () => read(entityOf(rehearsal.frame(), SHOT)!) - x);
  }

  const rocket = (base: Vec3): Partial<EntityState> => ({
    eType: EntityType.MISSILE,
    pos: trajectory(TrType.LINEAR, base, [0, 900, 0], FIRED_AT),
  });

  test("a peer's rocket starts at the drawn muzzle, and is on its true path after 150 ms", () => {
    const moved = shifts(rocket, xOf);
    expect(moved[0]).toBeCloseTo(SPEED * FULL_GAIN_MS);
    expect(moved).toEqual(moved.toSorted((a, b) => b - a));
    expect(moved[150 / FRAME_MS]).toBe(0);
  });

  test('a rocket that starts far from every player is not moved', () => {
    expect(new Set(shifts(([x, y, z]) => rocket([x, y + 300, z]), xOf))).toEqual(new Set([0]));
  });

  test("a peer's rail trail starts at the drawn muzzle, and keeps its end", () => {
    const trail = (muzzle: Vec3): Partial<EntityState> => ({
      eType: EntityType.EVENTS + 53,
      clientNum: PEER,
      origin2: muzzle,
      pos: trajectory(TrType.STATIONARY, [muzzle[0], 800, 50]),
    });
    expect(shifts(trail, ({ origin2 }) => origin2[0])[0]).toBeCloseTo(SPEED * FULL_GAIN_MS);
    expect(shifts(trail, xOf)[0]).toBe(0);
  });
});

test('a peer on a rising lift stays on the platform that is drawn', () => {
  const LIFT = 80;
  const heightAt = (time: number): number => 0.2 * time;
  const rehearsal = new Rehearsal();
  const pos = trajectory(TrType.LINEAR, [0, 0, 0], [0, 0, 200]);
  rehearsal.others = () => [{ number: LIFT, eType: EntityType.MOVER, pos }];
  rehearsal.peer = (time) => ({ pos: trajectory(TrType.INTERPOLATE, [0, 0, 24 + heightAt(time)]) });
  rehearsal.pose = (time) => {
    const pose = poseAt(time);
    return { ...pose, origin: [0, 0, 24 + heightAt(pose.basis.serverTime)], velocity: [0, 0, 0], mover: LIFT };
  };
  rehearsal.play(500);
  for (let n = 0; n < 20; n++) {
    const { pos, apos } = entityOf(rehearsal.frame(), PEER)!;
    expect(apos.trBase[1]).toBe(45);
    expect(pos.trBase[2] - heightAt(rehearsal.time)).toBeCloseTo(24);
  }
});

describe("a peer's rate of poses", () => {
  /** How far behind the newest pose the track wants to be drawn, after poses at these intervals. */
  function trailAfter(...intervals: number[]): number {
    const history = new PoseHistory();
    let time = 1000;
    for (const ms of [...Array<number>(20).fill(8), ...intervals]) history.add(poseAt((time += ms)), undefined, time);
    return time - history.freshTime(time);
  }

  test('is followed within three poses, down and up', () => {
    expect([trailAfter(32, 32, 32), trailAfter(64, 64, 64)]).toEqual([16, 64]);
    expect(trailAfter(...Array<number>(10).fill(64), 8, 8, 8)).toBe(4);
  });

  test('is not changed by a gap', () => expect(trailAfter(200)).toBe(4));

  test('may fall to 16 a second and rise again without a frame from the server, or a bad one', () => {
    const rehearsal = new Rehearsal();
    const before = rehearsal.play(1000).slice(-1);
    rehearsal.pose = (time) => (time > 3000 || time % 60 === 0 ? poseAt(time) : undefined);
    const drawn = [...before, ...rehearsal.play(2000)];
    expect(drawn.filter(({ apos }) => apos.trBase[1] !== 45).map(xOf)).toEqual([]);
    for (const step of stepsOf(drawn)) expect(Math.abs(step - STEP)).toBeLessThan(0.11 * STEP);
  });
});
