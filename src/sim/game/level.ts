import { Contents, type GameMap } from '../../bsp';
import { move, type Physics, STOCK_RULES } from '../../movement';
import {
  Button,
  copyPlayerState,
  type EntityState,
  EntityType,
  evaluateTrajectory,
  Limit,
  PmFlag,
  PmType,
  type Snapshot,
  type Usercmd,
} from '../../q3proto';
import type { Game } from '../../player';
import { type Random, type Vec3, ZERO } from '../../common';
import { Avatar } from './avatar';
import { Event, PLAYER_MAXS, PLAYER_MINS } from './constants';
import { Effects } from './effects';
import { type Fixtures, fixturesOf, type Fixture, type Place } from './fixtures';
import { add, within } from './vector';

const RESPAWN_DELAY_MS = 1700;
const UsercmdClamp = { aheadMs: 200, behindMs: 1000 } as const;
/** Nobody further off can be met within one usercmd of ordinary length. */
const CONTACT_RANGE = 256;
/** OpenArena moves a silent player's entity on for this many frames. */
const MAX_GUESSED_FRAMES = 2;
/** Where a player has fallen off the map. */
const ABYSS = -8192;
const ONE: Vec3 = [1, 1, 1];

interface Shown {
  readonly entity: EntityState;
  readonly mins: Vec3;
  readonly maxs: Vec3;
}

const shownAt = (entity: EntityState, origin: Vec3, mins: Vec3, maxs: Vec3): Shown => ({
  entity,
  mins: add(add(origin, mins), ONE, -1),
  maxs: add(add(origin, maxs), ONE),
});

/** The game module's part of the server, from one map load or restart to the next. */
export class Level {
  /** By slot. */
  readonly avatars: (Avatar | undefined)[] = [];
  private readonly fixtures: Fixtures;
  private readonly effects: Effects;
  private readonly machineEntities: readonly EntityState[];
  private shown: Shown[] = [];

  constructor(
    readonly map: GameMap,
    private readonly game: Game,
    public physics: Physics,
    public time: number,
    private readonly random: Random,
  ) {
    this.fixtures = fixturesOf(map);
    this.machineEntities = this.fixtures.fixtures.map(({ entity }) => entity);
    this.effects = new Effects(Limit.clients + this.machineEntities.length, map.collision);
  }

  get baselines(): Map<number, EntityState> {
    return new Map(this.machineEntities.map((entity) => [entity.number, entity]));
  }

  /** Also for a player who is in the level already, and changes sides. */
  enter(slot: number, spectating: boolean, usercmd: Usercmd, home: Place | undefined): void {
    const avatar = (this.avatars[slot] ??= new Avatar(slot, STOCK_RULES[this.game]));
    avatar.usercmd = usercmd;
    avatar.spectating = spectating;
    avatar.following = undefined;
    avatar.home = home;
    this.spawn(avatar);
  }

  leave(slot: number): void {
    this.avatars[slot] = undefined;
  }

  intermission(): void {
    for (const avatar of this.avatars) {
      avatar?.put(this.fixtures.spawns[0]);
      if (avatar) avatar.ps.pm_type = PmType.INTERMISSION;
    }
  }

  runUsercmd(avatar: Avatar, sent: Usercmd): void {
    const { time } = this;
    const serverTime = Math.min(Math.max(sent.serverTime, time - UsercmdClamp.behindMs), time + UsercmdClamp.aheadMs);
    const usercmd = (avatar.usercmd = serverTime === sent.serverTime ? sent : { ...sent, serverTime });
    avatar.silentFrames = 0;
    if (serverTime <= avatar.ps.commandTime) return;

    const entities = [...this.machineEntities];
    for (const other of this.avatars) {
      if (other?.alive && other !== avatar && within(other.ps.origin, avatar.ps.origin, CONTACT_RANGE)) {
        entities.push(other.obstacle());
      }
    }
    const moved = move(
      avatar.ps,
      usercmd,
      { collision: this.map.collision, entities, time },
      this.physics,
      STOCK_RULES[this.game],
    );
    if (avatar.advance(moved, time)) this.effects.fire(avatar, time);

    const mayRespawn = avatar.ps.pm_type === PmType.DEAD && time > avatar.diedAt + RESPAWN_DELAY_MS;
    if ((mayRespawn && usercmd.buttons & Button.ATTACK) || avatar.ps.origin[2] < ABYSS) this.spawn(avatar);
    else if (avatar.alive) this.touchTeleporters(avatar);
  }

  runFrame(time: number): void {
    const frameMs = time - this.time;
    const bodies = this.avatars.filter((avatar) => avatar?.alive || avatar?.ps.pm_type === PmType.DEAD) as Avatar[];
    for (const fixture of this.fixtures.fixtures) {
      if (fixture.entity.eType === EntityType.MOVER) this.carry(fixture, bodies, time);
    }
    this.time = time;
    const living = bodies.filter(({ alive }) => alive);
    this.effects.runFrame(living, time);

    this.shown = [
      ...bodies.map((avatar) => {
        const entity = avatar.show(this.game, this.guessOrigin(avatar, frameMs), time);
        return shownAt(entity, avatar.ps.origin, PLAYER_MINS, PLAYER_MAXS);
      }),
      ...this.fixtures.fixtures.map(({ entity, bounds }) =>
        shownAt(entity, evaluateTrajectory(entity.pos, time), bounds.mins, bounds.maxs),
      ),
      ...this.effects.current(time).map(({ entity, origin }) => shownAt(entity, origin, ZERO, ZERO)),
    ];
  }

  /** What the player in that slot is sent of the latest frame. */
  viewOf(slot: number): Pick<Snapshot, 'ps' | 'entities'> | undefined {
    const own = this.avatars[slot];
    if (!own) return undefined;
    const viewer = (own.following !== undefined && this.avatars[own.following]) || own;
    const ps = copyPlayerState(viewer.ps);
    if (viewer !== own) ps.pm_flags |= PmFlag.FOLLOW;
    const { eye } = viewer;
    const entities = this.shown
      .filter(({ entity, mins, maxs }) => entity.number !== viewer.slot && this.map.visibility.seesBox(eye, mins, maxs))
      .map(({ entity }) => entity);
    return { ps, entities: entities.slice(0, Limit.entitiesPerSnapshot) };
  }

  private spawn(avatar: Avatar): void {
    const { spawns } = this.fixtures;
    const isFree = ({ origin }: Place): boolean =>
      !this.avatars.some((other) => other?.alive && other !== avatar && within(other.ps.origin, origin, 64));
    const choices = [avatar.home ? [avatar.home] : [], spawns].map((places) => places.filter(isFree));
    avatar.spawn(this.random.pick(choices.find(({ length }) => length > 0) ?? spawns), this.time);
    if (avatar.alive) this.effects.announce(Event.TELEPORT_IN, avatar.ps.origin, this.time);
  }

  private touchTeleporters(avatar: Avatar): void {
    const exit = this.fixtures.fixtures.find((it) => it.exit && this.touches(it, avatar, this.time))?.exit;
    if (!exit) return;
    this.effects.announce(Event.TELEPORT_OUT, avatar.ps.origin, this.time);
    this.effects.announce(Event.TELEPORT_IN, exit.origin, this.time);
    avatar.teleport(exit);
  }

  private touches({ entity }: Fixture, { ps: { origin }, top }: Avatar, time: number): boolean {
    const at = { origin: evaluateTrajectory(entity.pos, time), angles: ZERO };
    const maxs: Vec3 = [PLAYER_MAXS[0], PLAYER_MAXS[1], top];
    return this.map.collision.traceModel(entity.modelindex, at, origin, origin, PLAYER_MINS, maxs, -1).startsolid;
  }

  /** A lift takes along whoever stands on it or is in its way, unless that would put them into a wall. */
  private carry(lift: Fixture, bodies: readonly Avatar[], time: number): void {
    const { pos, number } = lift.entity;
    const travel = add(evaluateTrajectory(pos, time), evaluateTrajectory(pos, this.time), -1);
    for (const avatar of bodies) {
      if (avatar.ps.groundEntityNum !== number && !this.touches(lift, avatar, time)) continue;
      const to = add(avatar.ps.origin, travel);
      if (!this.map.collision.trace(to, to, PLAYER_MINS, PLAYER_MAXS, Contents.SOLID).startsolid) avatar.ps.origin = to;
    }
  }

  private guessOrigin(avatar: Avatar, frameMs: number): Vec3 {
    const { origin, velocity } = avatar.ps;
    const frames = Math.min(avatar.silentFrames++, MAX_GUESSED_FRAMES);
    if (this.game !== 'openarena' || frames === 0) return origin;
    const ahead = add(origin, velocity, (frames * frameMs) / 1000);
    return this.map.collision.trace(origin, ahead, PLAYER_MINS, PLAYER_MAXS, Contents.SOLID).endpos;
  }
}
