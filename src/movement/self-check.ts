import type { PlayerState, Usercmd } from '../q3proto';
import { runUsercmd } from './move';
import type { Scene } from './outside-force';
import { outsideForce } from './outside-force';
import type { Physics } from './physics';
import { distance } from './vector';

// With the right physics and map, prediction is exact but for rounding, so the tolerances can be tight.
const ORIGIN_TOLERANCE = 0.1;
const VELOCITY_TOLERANCE = 0.25;

// Doubt is counted in milliseconds of play, so that the verdict does not depend on the server's frame rate.
const DOUBT_TO_DISAGREE = 250;
const MAX_DOUBT = 500;
/** One check, however long its interval, cannot decide alone. */
const MAX_WEIGHT_MS = 100;
/** Doubt fades this much slower than it grows: a mod that differs only in the air is still found. */
const FADE = 1 / 8;

/** How many usercmds the search for lost ones may run in one check: about a millisecond's worth. */
const SEARCH_BUDGET = 200;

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
}

/** Judges, snapshot by snapshot, whether our physics and map are the server's. */
export class SelfCheck {
  agrees = true;
  private doubt = 0;

  judge(before: Scene, after: Scene, replay: Replay, physics: Physics): Check {
    const [from, to] = [before.snapshot.ps, after.snapshot.ps];
    const predicted = replay.states[replay.usercmds.length];
    const error = distance(predicted.origin, to.origin);
    const weight = Math.min(to.commandTime - from.commandTime, MAX_WEIGHT_MS);
    const forced = outsideForce(before, after) !== undefined;

    if (matches(predicted, to)) {
      // All physics agree on a player who stands still.
      if (distance(from.origin, to.origin) > ORIGIN_TOLERANCE) this.addDoubt(-weight * FADE);
      return { error, outsideForce: forced };
    }
    const excused = forced || lossExplains(before, replay, to, physics);
    if (!excused) this.addDoubt(weight);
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

/** The server never says which usercmds it missed. Leaves out each run of them in turn, shortest first. */
function lossExplains({ world }: Scene, { usercmds, states }: Replay, real: PlayerState, physics: Physics): boolean {
  let budget = SEARCH_BUDGET;
  for (let lost = 1; lost < usercmds.length; lost++) {
    for (let first = 0; first + lost < usercmds.length; first++) {
      const arrived = usercmds.slice(first + lost);
      budget -= arrived.length;
      if (budget < 0) return false;
      const end = arrived.reduce((ps, usercmd) => runUsercmd(ps, usercmd, world, physics).ps, states[first]);
      if (matches(end, real)) return true;
    }
  }
  return false;
}
