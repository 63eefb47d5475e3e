import { distance, lerp } from '../common';
import type { Collision } from '../bsp';
import { move, type Physics } from '../movement';
import {
  EntityFlag,
  type EntityState,
  Limit,
  type PlayerState,
  PmFlag,
  SnapFlag,
  type Snapshot,
  SOLID_BMODEL,
  type Usercmd,
} from '../q3proto';
import { type DrawState, lerpAngles, ride, shareBetween } from './drawing';
import type { DrawnEntity, Frame } from './types';

type Own = Pick<Frame, 'ps' | 'predictionError'>;

/** The snapshot whose playerstate the client goes by: the next one, unless the player jumps between the two. */
export function basisOf({ current, next }: DrawState): Snapshot {
  return next && !jumps(current, next) ? next : current;
}

function jumps(from: Snapshot, to: Snapshot): boolean {
  return (
    ((from.ps.eFlags ^ to.ps.eFlags) & EntityFlag.TELEPORT_BIT) !== 0 ||
    ((from.snapFlags ^ to.snapFlags) & SnapFlag.SERVERCOUNT) !== 0 ||
    from.ps.clientNum !== to.ps.clientNum
  );
}

/** The client's prediction of its own player. Unlike a sidecar's, it collides with others where they are drawn. */
export class OwnPrediction {
  private last: { ps: PlayerState; basis: Snapshot; time: number } | undefined;

  constructor(private readonly collision: Collision | undefined) {}

  /** `usercmds` is the client's ring, oldest first. `drawn` is the previous frame's, as the game predicts first. */
  predict(drawing: DrawState, usercmds: readonly Usercmd[], drawn: readonly DrawnEntity[], physics: Physics): Own {
    const { collision, last } = this;
    const basis = basisOf(drawing);
    if (physics.synchronous || basis.ps.pm_flags & PmFlag.FOLLOW) {
      this.last = undefined;
      return { ps: interpolate(drawing, basis), predictionError: 0 };
    }
    if (!collision) return { ps: basis.ps, predictionError: 0 };
    const outrun = usercmds.length === Limit.usercmdRing && usercmds[0].serverTime > drawing.current.ps.commandTime;
    if (outrun && last) return { ps: last.ps, predictionError: 0 };

    const around = { collision, entities: solidsOf(drawn), time: basis.serverTime };
    let { ps } = basis;
    let predictionError = 0;
    for (const usercmd of usercmds) {
      if (usercmd.serverTime <= ps.commandTime) continue;
      if (ps.commandTime === last?.ps.commandTime && !jumps(last.basis, basis)) {
        predictionError = distance(ride(ps.origin, ps.groundEntityNum, basis, last.time), last.ps.origin);
      }
      ps = move(ps, usercmd, around, physics);
    }
    ps = { ...ps, origin: ride(ps.origin, ps.groundEntityNum, basis, drawing.time) };
    this.last = { ps, basis, time: drawing.time };
    return { ps, predictionError };
  }
}

function solidsOf(drawn: readonly DrawnEntity[]): EntityState[] {
  return drawn
    .filter(({ state }) => state.solid !== 0)
    .map(({ state, origin }) =>
      state.solid === SOLID_BMODEL ? state : { ...state, pos: { ...state.pos, trBase: origin } },
    );
}

function interpolate({ current, time }: DrawState, basis: Snapshot): PlayerState {
  const share = shareBetween(current, basis, time);
  const [from, to] = [current.ps, basis.ps];
  return {
    ...from,
    origin: lerp(from.origin, to.origin, share),
    velocity: lerp(from.velocity, to.velocity, share),
    viewangles: lerpAngles(from.viewangles, to.viewangles, share),
  };
}
