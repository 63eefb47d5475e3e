import { type Collision, Contents, traceBox } from '../../bsp';
import { length, type Vec3, ZERO } from '../../common';
import { EMPTY_ENTITY, type EntityState, EntityType, evaluateTrajectory, Limit, TrType } from '../../q3proto';
import type { Avatar } from './avatar';
import { counted, Event, Persistant, PLAYER_MAXS, PLAYER_MINS, ROCKET_LAUNCHER } from './constants';
import { add, forwardOf, truncated } from './vector';

export const Rocket = { speed: 900, damage: 100, radius: 120, headStartMs: 50, muzzle: 14, lifeMs: 15_000 } as const;
/** A freed number is not given out again for this long, so that clients do not take the new entity for the old. */
const REUSE_AFTER_MS = 1000;

interface Effect {
  entity: EntityState;
  origin: Vec3;
  endsAt: number;
  /** Present while a rocket flies. */
  shooter?: Avatar;
}

/** The entities that come and go: rockets, their explosions, and events that belong to nobody. */
export class Effects {
  /** By entity number, from `firstNumber` on. */
  private readonly slots: Effect[] = [];

  constructor(
    private readonly firstNumber: number,
    private readonly collision: Collision,
  ) {}

  current(time: number): Effect[] {
    return this.slots.filter(({ endsAt }) => time <= endsAt);
  }

  announce(event: number, at: Vec3, time: number): void {
    const origin = truncated(at);
    const entity = { ...EMPTY_ENTITY, eType: EntityType.EVENTS + event, pos: { ...EMPTY_ENTITY.pos, trBase: origin } };
    this.add({ entity, origin, endsAt: time + Limit.eventValidMs }, time);
  }

  fire(shooter: Avatar, time: number): void {
    const forward = forwardOf(shooter.ps.viewangles);
    const origin = truncated(add(truncated(shooter.eye), forward, Rocket.muzzle));
    const trDelta = truncated(add(ZERO, forward, Rocket.speed));
    const pos = { trType: TrType.LINEAR, trTime: time - Rocket.headStartMs, trDuration: 0, trBase: origin, trDelta };
    const entity = { ...EMPTY_ENTITY, eType: EntityType.MISSILE, weapon: ROCKET_LAUNCHER, pos };
    this.add({ entity, origin, endsAt: time + Rocket.lifeMs, shooter }, time);
  }

  runFrame(living: readonly Avatar[], time: number): void {
    for (const effect of this.current(time)) if (effect.shooter) this.fly(effect, effect.shooter, living, time);
  }

  private add(effect: Effect, time: number): void {
    const free = this.slots.findIndex(({ endsAt }) => endsAt + REUSE_AFTER_MS < time);
    const place = free < 0 ? this.slots.length : free;
    this.slots[place] = { ...effect, entity: { ...effect.entity, number: this.firstNumber + place } };
  }

  private fly(rocket: Effect, shooter: Avatar, living: readonly Avatar[], time: number): void {
    const [from, to] = [rocket.origin, evaluateTrajectory(rocket.entity.pos, time)];
    let nearest = this.collision.trace(from, to, ZERO, ZERO, Contents.SOLID);
    let struck: Avatar | undefined;
    for (const avatar of living) {
      const box = { origin: avatar.ps.origin, mins: PLAYER_MINS, maxs: PLAYER_MAXS };
      const trace = traceBox(box, from, to, ZERO, ZERO);
      if (avatar !== shooter && trace.fraction < nearest.fraction) [nearest, struck] = [trace, avatar];
    }
    rocket.origin = nearest.endpos;
    if (nearest.fraction === 1) return;

    const event = counted(struck ? Event.MISSILE_HIT : Event.MISSILE_MISS, 1);
    const pos = { ...EMPTY_ENTITY.pos, trBase: truncated(rocket.origin) };
    rocket.entity = { ...rocket.entity, eType: EntityType.GENERAL, event, pos };
    rocket.endsAt = time + Limit.eventValidMs;
    rocket.shooter = undefined;
    for (const victim of living) if (victim.alive) this.blast(victim, victim === struck, shooter, rocket.origin, time);
  }

  private blast(victim: Avatar, direct: boolean, shooter: Avatar, at: Vec3, time: number): void {
    const offset = add(victim.ps.origin, at, -1);
    const outside = (axis: number): number =>
      Math.max(0, offset[axis] + PLAYER_MINS[axis], -offset[axis] - PLAYER_MAXS[axis]);
    const distance = direct ? 0 : length([outside(0), outside(1), outside(2)]);
    const points = Math.trunc(Rocket.damage * (1 - distance / Rocket.radius));
    if (points <= 0) return;

    const away = add(offset, [0, 0, 24]);
    const direction = add(ZERO, away, 1 / (length(away) || 1));
    victim.hurt(victim === shooter ? Math.ceil(points / 2) : points, points, direction, time);
    if (victim !== shooter) shooter.count(Persistant.HITS);
    if (!victim.alive) this.announce(Event.OBITUARY, victim.ps.origin, time);
  }
}
