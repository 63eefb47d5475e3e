import { type Vec3, ZERO } from '../../common';
import {
  copyEntity,
  copyPlayerState,
  type Draft,
  EMPTY_ENTITY,
  EMPTY_PLAYERSTATE,
  EMPTY_USERCMD,
  EntityFlag,
  ENTITYNUM_NONE,
  type EntityState,
  EntityType,
  Limit,
  PlayerEvent,
  type PlayerState,
  PmFlag,
  PmType,
  Stat,
  Team,
  TrType,
  type Usercmd,
} from '../../q3proto';
import { addEvent, type StockRules, weaponsStatOf } from '../../movement';
import type { Game } from '../../player';
import {
  Animation,
  counted,
  DUCKED_TOP,
  Event,
  GRAVITY,
  Persistant,
  PLAYER_MAXS,
  ROCKET_LAUNCHER,
  RUN_SPEED,
  VIEW_HEIGHT,
} from './constants';
import type { Place } from './fixtures';
import { add, forwardOf, shortAngle, truncated } from './vector';

const ENDLESS_AMMO = -1;
const PAIN_SOUND_MS = 700;
const TELEPORT_SPEED = 400;

/** One player's body, and what others see of it. */
export class Avatar {
  /** Changed in place, so snapshots take copies. */
  ps: Draft<PlayerState> = copyPlayerState(EMPTY_PLAYERSTATE);
  usercmd: Usercmd = EMPTY_USERCMD;
  spectating = false;
  /** Where the player spawns while nobody stands there. */
  home: Place | undefined;
  following: number | undefined;
  diedAt = -Infinity;
  /** Server frames since the last usercmd. */
  silentFrames = 0;
  private shown = { sequence: 0, event: 0, eventParm: 0 };
  private externalEvents = 0;
  private eventAt = -Infinity;
  private painAt = -Infinity;

  constructor(
    readonly slot: number,
    private readonly rules: StockRules,
  ) {}

  get alive(): boolean {
    return this.ps.pm_type === PmType.NORMAL;
  }

  get top(): number {
    return this.ps.pm_flags & PmFlag.DUCKED ? DUCKED_TOP : PLAYER_MAXS[2];
  }

  get eye(): Vec3 {
    return add(this.ps.origin, [0, 0, this.ps.viewheight]);
  }

  spawn(place: Place, time: number): void {
    const { eFlags, eventSequence, persistant } = this.ps;
    this.ps = copyPlayerState({
      ...EMPTY_PLAYERSTATE,
      clientNum: this.slot,
      commandTime: time,
      pm_type: this.spectating ? PmType.SPECTATOR : PmType.NORMAL,
      pm_flags: PmFlag.RESPAWNED,
      eFlags: eFlags & EntityFlag.TELEPORT_BIT,
      eventSequence,
      gravity: GRAVITY,
      speed: RUN_SPEED,
      viewheight: VIEW_HEIGHT,
      groundEntityNum: ENTITYNUM_NONE,
      weapon: ROCKET_LAUNCHER,
      legsAnim: Animation.LEGS_IDLE,
      torsoAnim: Animation.TORSO_STAND,
      stats: EMPTY_PLAYERSTATE.stats.with(Stat.HEALTH, 100).with(weaponsStatOf(this.rules), 1 << ROCKET_LAUNCHER),
      ammo: EMPTY_PLAYERSTATE.ammo.with(ROCKET_LAUNCHER, ENDLESS_AMMO),
      persistant: persistant.with(Persistant.TEAM, this.spectating ? Team.SPECTATOR : Team.FREE),
    });
    this.count(Persistant.SPAWN_COUNT);
    this.put(place);
  }

  /** Moves the player at once, to stand still there. */
  put({ origin, yaw }: Place): void {
    const { ps } = this;
    const { angles } = this.usercmd;
    ps.origin = add(origin, [0, 0, 1]);
    ps.velocity = ZERO;
    ps.viewangles = [0, Math.fround(yaw), 0];
    ps.delta_angles = [-angles[0] & 0xffff, (shortAngle(yaw) - angles[1]) & 0xffff, 0];
    ps.eFlags ^= EntityFlag.TELEPORT_BIT;
  }

  teleport(exit: Place): void {
    this.put(exit);
    this.push(add(ZERO, forwardOf(this.ps.viewangles), TELEPORT_SPEED), 160);
  }

  /** Takes the outcome of a usercmd. Returns whether the weapon fires. */
  advance(moved: PlayerState, time: number): boolean {
    const before = this.ps;
    const ps = (this.ps = copyPlayerState(moved));
    if (!this.alive) return false;
    if (ps.jumppad_ent !== 0 && before.jumppad_ent === 0) addEvent(ps, PlayerEvent.JUMP_PAD);
    if (ps.eventSequence !== before.eventSequence) this.eventAt = time;
    return ps.weaponTime > Math.max(before.weaponTime, 0);
  }

  /** `direction` has length 1. */
  hurt(damage: number, knockback: number, direction: Vec3, time: number): void {
    const { ps } = this;
    const health = ps.stats[Stat.HEALTH] - damage;
    this.push(add(ZERO, direction, 5 * knockback), Math.min(Math.max(2 * knockback, 50), 200));
    ps.stats = ps.stats.with(Stat.HEALTH, health);
    ps.damageCount = damage;
    if (health <= 0) {
      ps.pm_type = PmType.DEAD;
      ps.eFlags = (ps.eFlags & ~EntityFlag.FIRING) | EntityFlag.DEAD;
      this.diedAt = time;
      this.animate(Animation.DEATH);
      this.addExternalEvent(Event.DEATH, 0, time);
    } else if (time > this.painAt + PAIN_SOUND_MS) {
      this.painAt = time;
      ps.damageEvent = (ps.damageEvent + 1) & 0xff;
      this.addExternalEvent(Event.PAIN, health, time);
    }
  }

  count(persistant: number): void {
    this.ps.persistant = this.ps.persistant.with(persistant, this.ps.persistant[persistant] + 1);
  }

  /** As others' moves meet it: at its exact position. */
  obstacle(): Draft<EntityState> {
    const entity = copyEntity(EMPTY_ENTITY);
    entity.number = this.slot;
    entity.solid = this.solid;
    entity.pos = { trType: TrType.STATIONARY, trTime: 0, trDuration: 0, trBase: this.ps.origin, trDelta: ZERO };
    return entity;
  }

  /** The entity of this server frame. Call it once a frame: it gives out one event each time. */
  show(game: Game, origin: Vec3, time: number): EntityState {
    const { ps } = this;
    this.showNextEvent(time);
    const entity = this.obstacle();
    const trBase = truncated(origin);
    entity.pos =
      game === 'baseq3'
        ? { trType: TrType.LINEAR_STOP, trTime: ps.commandTime, trDuration: 50, trBase, trDelta: ps.velocity }
        : { trType: TrType.INTERPOLATE, trTime: 0, trDuration: 0, trBase, trDelta: ps.velocity };
    const angles = truncated(ps.viewangles);
    entity.apos = { trType: TrType.INTERPOLATE, trTime: 0, trDuration: 0, trBase: angles, trDelta: ZERO };
    entity.eType = EntityType.PLAYER;
    entity.clientNum = this.slot;
    entity.eFlags = ps.eFlags;
    entity.angles2 = [0, ps.movementDir, 0];
    entity.groundEntityNum = ps.groundEntityNum;
    entity.weapon = ps.weapon;
    entity.legsAnim = ps.legsAnim;
    entity.torsoAnim = ps.torsoAnim;
    entity.event = this.shown.event;
    entity.eventParm = this.shown.eventParm;
    return entity;
  }

  private get solid(): number {
    return this.alive ? ((this.top + 32) << 16) | (24 << 8) | 15 : 0;
  }

  private push(velocity: Vec3, slideMs: number): void {
    const { ps } = this;
    ps.velocity = add(ps.velocity, velocity);
    if (ps.pm_time !== 0) return;
    ps.pm_time = slideMs;
    ps.pm_flags |= PmFlag.TIME_KNOCKBACK;
  }

  private animate(legs: number): void {
    const { ps } = this;
    if ((ps.legsAnim & ~Animation.TOGGLE) !== legs) ps.legsAnim = (~ps.legsAnim & Animation.TOGGLE) | legs;
  }

  private addExternalEvent(event: number, parm: number, time: number): void {
    this.ps.externalEvent = counted(event, ++this.externalEvents);
    this.ps.externalEventParm = parm;
    this.eventAt = time;
  }

  private showNextEvent(time: number): void {
    const { ps, shown } = this;
    if (time - this.eventAt > Limit.eventValidMs) ps.externalEvent = shown.event = 0;
    if (ps.externalEvent !== 0) {
      this.shown = { sequence: ps.eventSequence, event: ps.externalEvent, eventParm: ps.externalEventParm };
    } else if (shown.sequence < ps.eventSequence) {
      const sequence = Math.max(shown.sequence, ps.eventSequence - 2);
      this.shown = { sequence: sequence + 1, event: counted(ps.events[sequence & 1], sequence), eventParm: 0 };
    }
  }
}
