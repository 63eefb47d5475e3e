// What a player sent and received, kept so that it can be predicted again under any physics and map.

import { type Collision, Contents } from '../../src/bsp';
import type { PlayerObserver } from '../../src/player';
import { outsideForce, type OutsideForce, type Physics, Predictor, type StockRules, World } from '../../src/movement';
import { runUsercmd } from '../../src/movement/move';
import { WholeStates } from '../../src/movement/whole-states';
import { type PlayerState, PmType, SnapFlag, type Snapshot, type Usercmd } from '../../src/q3proto';
import type { Feature, Terrain } from './terrain';

const STEP_EVENTS = [6, 7, 8, 9];
const JUMP_PAD_EVENT = 13;

/** Consecutive snapshots of a living player. */
export interface Stretch {
  readonly snapshots: readonly Snapshot[];
  /** Those that the server ran in this time, if none was lost. */
  readonly usercmds: readonly Usercmd[];
  /** By the snapshots alone. */
  readonly force: OutsideForce | undefined;
  /** Another player was within reach at either end. A prediction holds them where they were at its start. */
  readonly crowded: boolean;
}

export class Log {
  readonly snapshots: Snapshot[] = [];
  private readonly usercmds: Usercmd[] = [];

  readonly observer: PlayerObserver = {
    snapshot: (snapshot) => {
      if (!(snapshot.snapFlags & SnapFlag.NOT_ACTIVE)) this.snapshots.push(snapshot);
    },
    usercmds: (usercmds) => {
      for (const usercmd of usercmds) {
        if (usercmd.serverTime > (this.usercmds.at(-1)?.serverTime ?? -1)) this.usercmds.push(usercmd);
      }
    },
  };

  /** From each snapshot, the shortest stretch in which the server ran usercmds of at least `ms`. */
  stretches(ms: number, collision: Collision): Stretch[] {
    const { snapshots } = this;
    const scenes = snapshots.map((snapshot) => ({
      snapshot,
      world: new World({ collision, entities: snapshot.entities, time: snapshot.serverTime }),
    }));
    const forces = scenes.slice(1).map((scene, i) => outsideForce(scenes[i], scene));

    return snapshots.flatMap(({ ps: from }, first) => {
      const last = snapshots.findIndex(({ ps }, i) => i > first && ps.commandTime >= from.commandTime + ms);
      if (last < 0 || from.pm_type !== PmType.NORMAL) return [];
      const end = snapshots[last].ps.commandTime;
      return {
        snapshots: snapshots.slice(first, last + 1),
        usercmds: this.usercmds.filter(({ serverTime }) => serverTime > from.commandTime && serverTime <= end),
        force: forces.slice(first, last).find(Boolean),
        crowded: outsideForce(scenes[first], scenes[last]) === 'contact',
      };
    });
  }
}

/** Predicts the whole stretch from its first snapshot, and gives the distance to the server's result. */
export function errorOver(stretch: Stretch, collision: Collision, physics: Physics): number {
  const [state, real] = [stateAfter(stretch, collision, physics), stretch.snapshots.at(-1)!.ps.origin];
  return state ? Math.hypot(...state.origin.map((value, axis) => value - real[axis])) : Infinity;
}

export function hasServersLegs(stretch: Stretch, collision: Collision, physics: Physics): boolean {
  return stateAfter(stretch, collision, physics)?.legsAnim === stretch.snapshots.at(-1)!.ps.legsAnim;
}

const WHOLE_FIELDS = [
  ...['eventSequence', 'events', 'bobCycle', 'weapon', 'weaponstate', 'weaponTime', 'torsoAnim', 'legsAnim'],
  ...['ammo', 'eFlags', 'pm_flags'],
];

/** The fields that the stretch's whole playerstate has wrong. Undefined if none is made that far. */
export function wrongFieldsOf(
  { snapshots, usercmds }: Stretch,
  collision: Collision,
  physics: Physics,
  rules: StockRules,
) {
  const [snapshot, real] = [snapshots[0], snapshots.at(-1)!.ps];
  const world = new World({ collision, entities: snapshot.entities, time: snapshot.serverTime });
  const step = (ps, usercmd) => runUsercmd(ps, usercmd, world, physics, rules);
  const made = new WholeStates({ snapshot, world }, usercmds).nearestTo(real.commandTime, step, []);
  if (made.commandTime !== real.commandTime) return undefined;
  return WHOLE_FIELDS.filter((field) => String(made[field]) !== String(real[field]));
}

function stateAfter({ snapshots, usercmds }: Stretch, collision: Collision, physics: Physics) {
  const predictor = new Predictor(collision, physics);
  predictor.setSnapshot(snapshots[0]);
  predictor.addUsercmds(usercmds);
  return predictor.state;
}

/** The share of the stretch's time in which the origin predicted from one snapshot to the next is over 0.1 unit out. */
export function shareMisplaced(stretch: Stretch, collision: Collision, physics: Physics): number {
  const { snapshots } = stretch;
  const times = snapshots.map(({ ps }) => ps.commandTime);
  let misplacedMs = 0;
  for (let i = 1; i < snapshots.length; i++) {
    const usercmds = stretch.usercmds.filter(({ serverTime }) => serverTime > times[i - 1] && serverTime <= times[i]);
    const step = { ...stretch, snapshots: snapshots.slice(i - 1, i + 1), usercmds };
    if (errorOver(step, collision, physics) > 0.1) misplacedMs += times[i] - times[i - 1];
  }
  return misplacedMs / (times.at(-1)! - times[0]);
}

/** Whether a self-check that starts with the stretch goes off in it. */
export function goesOff({ snapshots, usercmds }: Stretch, collision: Collision, physics: Physics): boolean {
  const predictor = new Predictor(collision, physics);
  let sentUntil = -Infinity;
  return snapshots.some((snapshot) => {
    const { commandTime } = snapshot.ps;
    predictor.addUsercmds(usercmds.filter(({ serverTime }) => serverTime > sentUntil && serverTime <= commandTime));
    sentUntil = commandTime;
    predictor.setSnapshot(snapshot);
    return !predictor.agrees;
  });
}

/** All but patches are read from the server's playerstates. `error` is that of the prediction on the true map. */
export function featuresOf(
  stretch: Stretch,
  terrain: Terrain,
  physics: Physics,
  error: number,
): Record<Feature, boolean> {
  const states = stretch.snapshots.map(({ ps }) => ps);
  const reports = (wanted: (event: number) => boolean): boolean =>
    states.slice(1).some((ps, i) => newEvents(states[i], ps).some(wanted));
  return {
    water: states.some(({ origin }) => terrain.map.collision.pointContents(origin) & Contents.WATER),
    patches: errorOver(stretch, terrain.withoutPatches, physics) > error + 0.1,
    stairs: reports((event) => STEP_EVENTS.includes(event)),
    pads: reports((event) => event === JUMP_PAD_EVENT),
  };
}

export function newEvents(before: PlayerState, after: PlayerState): number[] {
  const numbers = [after.eventSequence - 2, after.eventSequence - 1];
  return numbers.filter((number) => number >= before.eventSequence).map((number) => after.events[number & 1]);
}
