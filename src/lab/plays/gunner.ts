import { mean, type Vec3 } from '../../common';
import { type DrawnEntity, type Frame, lookAt, type Script } from '../../player';
import { Button, Stat } from '../../q3proto';
import { drawnPlayer, eyeOf, Persistant, type ScriptedClient, Weapon } from '../match';

export interface Gun {
  readonly weapon: number;
  /** Longer than the weapon reloads, and than the news of a hit takes. */
  readonly intervalMs: number;
}

/** Its bullets scatter by up to 10 units on the range, so it forgives an error of only 5. */
export const MACHINEGUN: Gun = { weapon: Weapon.MACHINEGUN, intervalMs: 250 };
export const RAILGUN: Gun = { weapon: Weapon.RAILGUN, intervalMs: 1600 };
export const ROCKETS: Gun = { weapon: Weapon.ROCKET_LAUNCHER, intervalMs: 900 };

/** Each `give` adds 30 s. */
const QUAD_MS = 25_000;
const REARM_MS = 1000;

export interface Orders {
  readonly gun: Gun;
  /** The slot to shoot at with the nth shot. */
  readonly mark: (shot: number) => number;
  /** Default: the middle of the target as it is drawn. Undefined holds the fire. */
  readonly aimPoint?: (target: DrawnEntity, frame: Frame) => Vec3 | undefined;
  /** For the feet. */
  readonly moves?: Script;
}

export interface Shot {
  readonly at: number;
  readonly slot: number;
  /** As the server counted them until the next shot. */
  readonly hits: number;
}

/** Has a client fire single shots by the clock at what is drawn. */
export class Gunner {
  readonly shots: Shot[] = [];
  private underWay: Omit<Shot, 'hits'> | undefined;
  private counted = 0;
  private fired = 0;
  private died = false;
  private readyAt = -Infinity;
  private quadAt = -Infinity;

  /** The server must have `g_quadfactor 0`: a hit then counts, but costs one point and pushes nobody. */
  constructor(
    readonly client: ScriptedClient,
    private readonly orders: Orders,
  ) {
    client.command('give all', 'god', 'notarget', 'give Quad Damage');
    client.script = () => ({ weapon: orders.gun.weapon });
  }

  start(): void {
    this.client.script = (frame) => ({ ...this.orders.moves?.(frame), ...this.play(frame) });
  }

  private play(frame: Frame): ReturnType<Script> {
    const { gun, mark, aimPoint = ({ origin }) => origin } = this.orders;
    const { now, ps } = frame;
    // Whoever spawns on the gunner's spot kills it, and a dead gunner's shot says nothing of aim.
    if (ps.stats[Stat.HEALTH] <= 0) {
      this.underWay = undefined;
      this.died = true;
      return { buttons: Button.ATTACK };
    }
    if (this.died) {
      this.client.command('give all', 'god');
      [this.died, this.quadAt, this.readyAt] = [false, now, now + REARM_MS];
    }
    if (now >= this.quadAt) {
      this.client.command('give ammo', 'give Quad Damage');
      this.quadAt = now + QUAD_MS;
    }
    if (now < this.readyAt) return {};
    this.score(frame);

    const slot = mark(this.fired);
    const target = drawnPlayer(frame, slot);
    const point = target && aimPoint(target, frame);
    if (!point) return {};
    this.fired++;
    this.underWay = { at: now, slot };
    this.readyAt = now + gun.intervalMs;
    return { ...lookAt(eyeOf(ps), point), buttons: Button.ATTACK };
  }

  /** A shot at a target that has died or gone meanwhile says nothing of aim. */
  private score(frame: Frame): void {
    const { underWay } = this;
    const total = frame.ps.persistant[Persistant.HITS];
    if (underWay && drawnPlayer(frame, underWay.slot)) this.shots.push({ ...underWay, hits: total - this.counted });
    this.counted = total;
    this.underWay = undefined;
  }
}

export const hitRate = (shots: readonly Shot[]): number => 100 * mean(shots.map(({ hits }) => hits));
