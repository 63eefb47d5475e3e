import { subtract, type Vec3 } from '../common';
import {
  type EntityState,
  EntityType,
  evaluateTrajectory,
  PlayerEvent,
  type PlayerState,
  PmType,
  Stat,
  TrType,
  type Usercmd,
} from '../q3proto';
import { Powerup } from './constants';
import type { Outcome } from './move';
import type { SolidSnapshot } from './outside-force';
import type { Box, World } from './world';

/** From one origin to the other, on each axis. A game takes an item a little nearer than this. */
const ITEM_REACH: Vec3 = [54, 40, 40];
/** Two boxes, and a frame's way of both. */
const PLAYER_REACH: Vec3 = [54, 54, 72];
const MOVER_REACH: Box = { mins: [-31, -31, -40], maxs: [31, 31, 48] };

/** Undefined if there is nothing to run it by. */
export type WholeStep = (ps: PlayerState, usercmd: Usercmd, world: World) => Outcome | undefined;

/**
 * The playerstates that follow one snapshot's, whole: with weapon and events, just as the game predicts them. A game
 * that goes on from one of them shows and plays nothing new. They end before anything that it may see differently.
 */
export class WholeStates {
  private readonly states: PlayerState[];
  private ended: boolean;

  /** `usercmds` are those that follow the snapshot. The list may grow. */
  constructor(
    private readonly solids: SolidSnapshot,
    private readonly usercmds: readonly Usercmd[],
  ) {
    const { ps } = solids.snapshot;
    this.states = [ps];
    this.ended = ps.pm_type !== PmType.NORMAL || ps.stats[Stat.HEALTH] <= 0;
  }

  /** `drawn` is what the game collides with. */
  nearestTo(commandTime: number, step: WholeStep, drawn: readonly EntityState[]): PlayerState {
    const { states, usercmds } = this;
    while (!this.ended && states.length <= usercmds.length && states.at(-1)!.commandTime < commandTime) {
      const before = states.at(-1)!;
      const outcome = step(before, usercmds[states.length - 1], this.solids.world);
      this.ended = !outcome || outcome.unsure === true || this.meetsSomething(before, outcome, drawn);
      if (!this.ended) states.push(outcome!.ps);
    }
    // `pmove_fixed` rounds times up. With no usercmd left to run, the game would skip the snapshot's news of damage.
    const latestTime = usercmds.at(-1)?.serverTime ?? -Infinity;
    const away = (ps: PlayerState): number => Math.abs(ps.commandTime - commandTime);
    return states.reduce((nearest, ps) => (ps.commandTime <= latestTime && away(ps) < away(nearest) ? ps : nearest));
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

/** A mod may predict that apart from its movement, as baseq3a does. */
export function mayChangeHealth(before: PlayerState, after: PlayerState): boolean {
  const landsHard = (event: number): boolean => event === PlayerEvent.FALL_MEDIUM || event === PlayerEvent.FALL_FAR;
  const newEvents = after.events.filter(
    (_, slot) => after.eventSequence - before.eventSequence > ((slot - before.eventSequence) & 1),
  );
  return after.powerups[Powerup.REGENERATION] > 0 || newEvents.some(landsHard);
}

function reachOf({ eType, solid }: EntityState): Vec3 | undefined {
  if (eType === EntityType.ITEM) return ITEM_REACH;
  return solid !== 0 && (eType === EntityType.PLAYER || eType === EntityType.GENERAL) ? PLAYER_REACH : undefined;
}
