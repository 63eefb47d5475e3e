import type { Vec3 } from '../common';
import type { PlayerState, Usercmd } from '../q3proto';
import { outsideForce, type SolidSnapshot } from './outside-force';
import { add, distance } from './vector';

// With the right physics and map, prediction is exact but for rounding, so the tolerances can be tight.
const ORIGIN_TOLERANCE = 0.1;
const VELOCITY_TOLERANCE = 0.25;
/** Units a second. A ducked player makes 80. */
const RESTING_SPEED = 20;

// Doubt is counted in milliseconds of play, so that the verdict does not depend on the server's frame rate.
const DOUBT_TO_DISAGREE = 250;
const MAX_DOUBT = 500;
/** One check, however long its interval, cannot decide alone. */
const MAX_WEIGHT_MS = 100;
/** Doubt fades this much slower than it grows: a mod that differs only in the air is still found. */
const FADE = 1 / 8;

/** How many usercmds the search for lost ones may run in one check: a few milliseconds' worth. */
const SEARCH_BUDGET = 200;

const HAIR = 1 / 512;
const HAIRS = [HAIR, -HAIR].flatMap((by): Vec3[] => [
  [by, 0, 0],
  [0, by, 0],
  [0, 0, by],
]);

export interface Check {
  /** Units between the predicted origin and the server's. */
  readonly error: number;
  /** Something that cannot be foreseen happened, the loss of usercmds included, so the error proves nothing. */
  readonly outsideForce: boolean;
}

/** The prediction from one snapshot to the next: `states[i]` is the playerstate before `usercmds[i]`, and one more follows. */
export interface Replay {
  readonly usercmds: readonly Usercmd[];
  readonly states: readonly PlayerState[];
  /** The same movement in the same surroundings, from another start or with other usercmds. */
  again(start: PlayerState, usercmds: readonly Usercmd[]): PlayerState | undefined;
}

/** Whether these usercmds lead from `start` to the server's playerstate. */
type Trial = (start: PlayerState, usercmds: readonly Usercmd[]) => boolean;

/** Judges, snapshot by snapshot, whether our physics and map are the server's. */
export class SelfCheck {
  agrees = true;
  /** In milliseconds of play. */
  doubt = 0;
  /** The last check found the player on the move, and just where predicted. */
  confirmed = false;

  judge(before: SolidSnapshot, after: SolidSnapshot, replay: Replay): Check {
    const [from, to] = [before.snapshot.ps, after.snapshot.ps];
    const predicted = replay.states[replay.usercmds.length];
    const error = distance(predicted.origin, to.origin);
    const weight = Math.min(to.commandTime - from.commandTime, MAX_WEIGHT_MS);
    const forced = outsideForce(before, after) !== undefined;

    this.confirmed = false;
    if (getsNowhere(from, predicted, to)) return { error, outsideForce: forced };
    if (matches(predicted, to)) {
      this.confirmed = true;
      this.addDoubt(-weight * FADE);
      return { error, outsideForce: forced };
    }

    const reproduces: Trial = (start, usercmds) => {
      const end = replay.again(start, usercmds);
      return end !== undefined && matches(end, to);
    };
    const excused = forced || lossExplains(replay, reproduces);
    if (!excused && !roundingExplains(replay, reproduces)) this.addDoubt(weight);
    return { error, outsideForce: excused };
  }

  private addDoubt(ms: number): void {
    this.doubt = Math.min(Math.max(this.doubt + ms, 0), MAX_DOUBT);
    if (this.doubt >= DOUBT_TO_DISAGREE) this.agrees = false;
    else if (this.doubt === 0) this.agrees = true;
  }
}

function matches(predicted: PlayerState, real: PlayerState): boolean {
  return (
    distance(predicted.origin, real.origin) <= ORIGIN_TOLERANCE &&
    distance(predicted.velocity, real.velocity) <= VELOCITY_TOLERANCE
  );
}

/**
 * All physics agree on a player who stands still. For one who is wedged in a corner the velocity is mere noise, and
 * rounding decides anew at every usercmd whether they creep on. To lack the floor that they stand on is another matter.
 */
function getsNowhere(from: PlayerState, predicted: PlayerState, real: PlayerState): boolean {
  const creep = (RESTING_SPEED * (real.commandTime - from.commandTime)) / 1000;
  const slow = [predicted, real].every(({ origin }) => distance(from.origin, origin) <= creep);
  return slow && predicted.groundEntityNum === real.groundEntityNum;
}

/** The server never says which usercmds it missed. Leaves out each run of them in turn, shortest first. */
function lossExplains({ usercmds, states }: Replay, reproduces: Trial): boolean {
  let budget = SEARCH_BUDGET;
  for (let lost = 1; lost < usercmds.length; lost++) {
    for (let first = 0; first + lost < usercmds.length; first++) {
      const arrived = usercmds.slice(first + lost);
      budget -= arrived.length;
      if (budget < 0) return false;
      if (reproduces(states[first], arrived)) return true;
    }
  }
  return false;
}

/**
 * Builds of the engine round differently. That decides a tie, such as whether a box that exactly touches a sloping
 * ceiling fits under it, and a player can stay in such a place. Tries again from a hair's breadth to each side.
 */
function roundingExplains({ usercmds, states: [start] }: Replay, reproduces: Trial): boolean {
  return HAIRS.some((hair) => reproduces({ ...start, origin: add(start.origin, hair) }, usercmds));
}
