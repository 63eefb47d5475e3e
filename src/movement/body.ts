import { Surface, type Trace } from '../bsp';
import { copyPlayerState, type Draft, type PlayerState, PmFlag, PmType, Stat, type Usercmd } from '../q3proto';
import type { Vec3 } from '../common';
import { Mask, TIMER_FLAGS } from './constants';
import type { Physics, StockRules } from './physics';
import { f32, ZERO } from './vector';
import type { Box, World } from './world';

export interface Stance extends Box {
  readonly viewheight: number;
}

export const Stances = {
  standing: { mins: [-15, -15, -24], maxs: [15, 15, 32], viewheight: 26 },
  ducked: { mins: [-15, -15, -24], maxs: [15, 15, 16], viewheight: 12 },
  dead: { mins: [-15, -15, -24], maxs: [15, 15, -8], viewheight: -16 },
  shielded: { mins: [-42, -42, -42], maxs: [42, 42, 42], viewheight: 12 },
} as const satisfies Record<string, Stance>;

/** A playerstate holds its last two. */
export function addEvent(ps: Draft<PlayerState>, event: number): void {
  const odd = ps.eventSequence % 2 === 1;
  ps.events = odd ? [ps.events[0], event] : [event, ps.events[1]];
  ps.eventParms = odd ? [ps.eventParms[0], 0] : [0, ps.eventParms[1]];
  ps.eventSequence = (ps.eventSequence + 1) & 0xffff;
}

/** A player in the course of one usercmd. The rules of movement are functions that change it. */
export class Body {
  readonly ps: Draft<PlayerState>;
  /** What one slice changes in the usercmd holds for its later slices. */
  readonly input: Draft<Usercmd>;
  readonly alive: boolean;
  readonly mask: number;

  /** The length of the current slice. */
  seconds = 0;
  sliceStart = { height: 0, fallSpeed: 0 };
  forward = ZERO;
  right = ZERO;
  box: Box = Stances.standing;
  /** 0 dry, 1 feet, 2 waist, 3 eyes. */
  waterLevel = 0;
  /** The plane under the feet, which may be too steep for `walking`. */
  ground: Trace | undefined;
  walking = false;
  /** The usercmd does something to the weapon or the events that we do not know. */
  unsure = false;

  /** With `rules`, the playerstate is kept whole. Without, its weapon, torso and events stay as they are. */
  constructor(
    ps: PlayerState,
    usercmd: Usercmd,
    readonly world: World,
    readonly physics: Physics,
    readonly rules?: StockRules,
  ) {
    this.ps = copyPlayerState(ps);
    this.input = { ...usercmd };
    this.alive = ps.stats[Stat.HEALTH] > 0;
    this.mask = this.alive && ps.pm_type !== PmType.SPECTATOR ? Mask.LIVING : Mask.BODILESS;
  }

  has(flag: number): boolean {
    return (this.ps.pm_flags & flag) !== 0;
  }

  setFlag(flag: number, on: boolean): void {
    this.ps.pm_flags = on ? this.ps.pm_flags | flag : this.ps.pm_flags & ~flag;
  }

  addEvent(event: number): void {
    if (this.rules) addEvent(this.ps, event);
  }

  startTimer(flag: number, ms: number): void {
    this.setFlag(flag, true);
    this.ps.pm_time = ms;
  }

  stopTimer(flags: number = TIMER_FLAGS): void {
    this.setFlag(flags, false);
    this.ps.pm_time = 0;
  }

  /** The speed that gravity adds in this slice. */
  get fall(): number {
    return f32(this.ps.gravity * this.seconds);
  }

  get slippery(): boolean {
    return ((this.ground?.surfaceFlags ?? 0) & Surface.SLICK) !== 0 || this.has(PmFlag.TIME_KNOCKBACK);
  }

  trace(start: Vec3, end: Vec3): Trace {
    return this.world.trace(start, end, this.box, this.mask).trace;
  }

  fits(box: Box, origin: Vec3): boolean {
    return !this.world.trace(origin, origin, box, this.mask).trace.allsolid;
  }
}
