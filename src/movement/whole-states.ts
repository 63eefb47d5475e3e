import { subtract, type Vec3 } from '../common';
import { type EntityState, EntityType, evaluateTrajectory, type PlayerState, TrType, type Usercmd } from '../q3proto';
import type { Outcome } from './move';
import type { SolidSnapshot } from './outside-force';
import type { Box } from './world';

/** From one origin to the other, on each axis. A game takes an item a little nearer than this. */
const ITEM_REACH: Vec3 = [54, 40, 40];
/** Two boxes, and a frame's way of both. */
const PLAYER_REACH: Vec3 = [54, 54, 72];
const MOVER_REACH: Box = { mins: [-31, -31, -40], maxs: [31, 31, 48] };

/** Undefined if there is nothing to run it by. */
export type WholeStep = (ps: PlayerState, usercmd: Usercmd) => Outcome | undefined;

/**
 * The playerstates that follow one snapshot's, whole: with weapon and events, just as the game predicts them. A game
 * that goes on from one of them shows and plays nothing new. They end before anything that it may see differently.
 */
export class WholeStates {
  private readonly states: PlayerState[];
  private ended = false;

  constructor(
    readonly solids: SolidSnapshot,
    private readonly step: WholeStep,
  ) {
    this.states = [solids.snapshot.ps];
  }

  /** `usercmds` are all that follow the snapshot so far. `drawn` is what the game collides with. */
  nearestTo(commandTime: number, usercmds: readonly Usercmd[], drawn: readonly EntityState[]): PlayerState {
    const { states } = this;
    while (!this.ended && states.length <= usercmds.length && states.at(-1)!.commandTime < commandTime) {
      const before = states.at(-1)!;
      const outcome = this.step(before, usercmds[states.length - 1]);
      this.ended = !outcome || outcome.unsure === true || this.meetsSomething(before, outcome, drawn);
      if (!this.ended) states.push(outcome!.ps);
    }
    const away = (ps: PlayerState): number => Math.abs(ps.commandTime - commandTime);
    return states.reduce((nearest, ps) => (away(ps) < away(nearest) ? ps : nearest));
  }

  private meetsSomething(before: PlayerState, { ps, teleported }: Outcome, drawn: readonly EntityState[]): boolean {
    const { snapshot, world } = this.solids;
    if (teleported || (ps.jumppad_ent !== 0 && ps.jumppad_ent !== before.jumppad_ent)) return true;
    const moving = world.movers.filter(({ entity }) =>
      [entity.pos, entity.apos].some((it) => it.trType !== TrType.STATIONARY),
    );
    if (moving.some((mover) => world.touches(mover, ps.origin, MOVER_REACH))) return true;
    return [...snapshot.entities, ...drawn].some((entity) => {
      const reach = reachOf(entity);
      const apart = reach && subtract(evaluateTrajectory(entity.pos, snapshot.serverTime), ps.origin);
      return apart?.every((units, axis) => Math.abs(units) < reach![axis]);
    });
  }
}

function reachOf({ eType, solid }: EntityState): Vec3 | undefined {
  if (eType === EntityType.ITEM) return ITEM_REACH;
  return solid !== 0 && (eType === EntityType.PLAYER || eType === EntityType.GENERAL) ? PLAYER_REACH : undefined;
}
