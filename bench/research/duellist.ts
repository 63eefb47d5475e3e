import { clamp, distance, length, type Random, scale, subtract, travel, type Vec3 } from '../../src/common';
import { type Frame, type Input, lookAt, type Script, strafe } from '../../src/player';
import { Button, Weapon } from '../../src/q3proto';
import { PLAYER_MINS, RUN_SPEED } from '../../src/sim/game/constants';
import { eyeOf, opponentOnScreen } from './setting';

/** The standard deviation of the hand's error, in yaw and in pitch. */
export const AIM_ERROR_DEGREES = 1;
/** Far faster than the real weapons, for the sake of the sample. */
const SHOT_INTERVAL_MS = [150, 250] as const;
/** The direction of a run is judged over this long. Its speed is known, so a jerky picture is no handicap. */
const GLANCE_MS = 40;
const LONGEST_GUESS_MS = 800;
const GUESS_STEP_MS = 10;
/** Uneven enough to have no rhythm that an older picture could happen to match. */
const DODGE = { legMs: [150, 1000], range: 300 } as const;
const KEY = 127;

/** All that a duellist knew when it fired: its screen, one reaction time ago. */
export interface Impression {
  readonly origin: Vec3;
  readonly velocity: Vec3;
}

export interface Habits {
  readonly weapon: number;
  readonly reactionMs: number;
  /** For how long it takes the opponent to have run on from its impression. */
  readonly guessMs: number;
}

/** Dodges along a line and shoots. It knows nothing but its own screen, and knows that late. */
export class Duellist {
  firing = false;
  /** Of the shots that the server has yet to run, oldest first. */
  readonly underWay: Impression[] = [];
  private readonly sightings: { readonly now: number; readonly origin: Vec3 | undefined }[] = [];
  private readonly dodge: Script;
  private readyAt = 0;

  /** `facing` is the yaw across which it dodges. */
  constructor(
    private readonly habits: Habits,
    private readonly facing: number,
    private readonly random: Random,
  ) {
    this.dodge = strafe(random.fork('feet'), { yaw: facing, ...DODGE });
  }

  readonly script: Script = (frame) => {
    const { weapon, guessMs } = this.habits;
    const impression = this.perceive(frame);
    if (!impression) return { weapon, ...this.dodge(frame) };

    const [x, y, z] = travel(impression.origin, impression.velocity, guessMs);
    // A rocket at the feet hurts even if it misses.
    const aim = lookAt(eyeOf(frame.ps.origin), [x, y, weapon === Weapon.RAILGUN ? z : z + PLAYER_MINS[2]]);
    if (!this.firing || frame.now < this.readyAt) return { weapon, ...aim, ...this.keys(frame, aim.yaw) };

    this.readyAt = frame.now + this.random.between(...SHOT_INTERVAL_MS);
    this.underWay.push(impression);
    const [pitch, yaw] = [aim.pitch + this.slip(), aim.yaw + this.slip()];
    return { weapon, pitch, yaw, ...this.keys(frame, yaw), buttons: Button.ATTACK };
  };

  private perceive(frame: Frame): Impression | undefined {
    const { sightings } = this;
    sightings.push({ now: frame.now, origin: opponentOnScreen(frame) });
    const lastBefore = (ms: number): number => sightings.findLastIndex(({ now }) => now <= frame.now - ms);
    const first = lastBefore(this.habits.reactionMs + GLANCE_MS);
    if (first < 0) return undefined;
    const [from, to] = [sightings[first], sightings[lastBefore(this.habits.reactionMs)]];
    sightings.splice(0, first);
    if (!from.origin || !to.origin || from === to) return undefined;
    const step = subtract(to.origin, from.origin);
    return { origin: to.origin, velocity: scale(step, RUN_SPEED / (length(step) || 1)) };
  }

  /** Those that keep it on its line, wherever it looks. */
  private keys(frame: Frame, yaw: number): Input {
    const side = Math.sign(this.dodge(frame).right!);
    const turn = ((this.facing - yaw) * Math.PI) / 180;
    const [forward, right] = [side * Math.sin(turn), side * Math.cos(turn)];
    const full = KEY / Math.max(Math.abs(forward), Math.abs(right));
    return { forward: Math.round(forward * full), right: Math.round(right * full) };
  }

  /** Normally distributed, by Box and Muller's method. */
  private slip(): number {
    const { random } = this;
    return AIM_ERROR_DEGREES * Math.sqrt(-2 * Math.log(1 - random.next())) * Math.cos(2 * Math.PI * random.next());
  }
}

/** A shot of the practice, and where its target turned out to be. */
export interface Lesson extends Impression {
  readonly found: Vec3;
}

/** The guess that would have done best in practice. A player learns to lead by the lag, too. */
export function bestGuessMs(lessons: readonly Lesson[], reach: number): number {
  const merit = (ms: number): number =>
    lessons.reduce(
      (total, { origin, velocity, found }) =>
        total + clamp(1 - distance(travel(origin, velocity, ms), found) / reach, 0, 1),
      0,
    );
  let best = 0;
  for (let ms = GUESS_STEP_MS; ms <= LONGEST_GUESS_MS; ms += GUESS_STEP_MS) if (merit(ms) > merit(best)) best = ms;
  return best;
}
