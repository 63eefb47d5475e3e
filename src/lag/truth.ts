import { type EntityState, type PlayerState, PmFlag, PmType, type Snapshot } from '../q3proto';
import { lerp, scale, subtract, travel, type Vec3 } from '../common';
import { livingPlayer, restarted, teleported } from './drawn';
import { framesOf } from './frames';
import type { Level, Recording } from './recording';
import { lastUpTo, Track } from './track';

/** Over a longer gap between playerstates, the way from one to the other is a guess. */
const LONGEST_GAP_MS = 250;

/** The client's own states, one for each `commandTime`. */
export class OwnStates {
  private readonly snapshots: Snapshot[] = [];

  constructor({ snapshots }: Level) {
    for (const { snapshot } of snapshots) {
      const last = this.snapshots.at(-1);
      const isOwn = !(snapshot.ps.pm_flags & PmFlag.FOLLOW);
      if (isOwn && (!last || snapshot.ps.commandTime > last.ps.commandTime)) this.snapshots.push(snapshot);
    }
  }

  /** The states from the last at or before `from` to the first after `to`, if the player lived and moved unbroken. */
  span(from: number, to: number): PlayerState[] | undefined {
    const [first, last] = [this.indexAt(from), this.indexAt(to) + 1];
    if (first < 0 || last >= this.snapshots.length) return undefined;
    const span = this.snapshots.slice(first, last + 1);
    const unbroken = span.every((after, i) => i === 0 || leadsTo(span[i - 1], after));
    return unbroken ? span.map(({ ps }) => ps) : undefined;
  }

  private indexAt(commandTime: number): number {
    return lastUpTo(this.snapshots, commandTime, ({ ps }) => ps.commandTime);
  }
}

function leadsTo(before: Snapshot, after: Snapshot): boolean {
  return (
    before.ps.pm_type === PmType.NORMAL &&
    after.ps.pm_type === PmType.NORMAL &&
    after.ps.commandTime - before.ps.commandTime <= LONGEST_GAP_MS &&
    !teleported(before.ps, after.ps) &&
    !restarted(before, after)
  );
}

/** The cubic that meets both states' positions and velocities. A straight line would cut each reversal short. */
function originBetween(from: PlayerState, to: PlayerState, commandTime: number): Vec3 {
  const gap = to.commandTime - from.commandTime;
  const t = (commandTime - from.commandTime) / gap;
  const bend = subtract(scale(from.velocity, 1 - t), scale(to.velocity, t));
  return travel(lerp(from.origin, to.origin, t * t * (3 - 2 * t)), bend, t * (1 - t) * gap);
}

/** Where a player was on its own screen: each frame shows the outcome of that frame's usercmd. */
export function trueTrack(mover: Recording): Track {
  const track = new Track();
  for (const level of mover.levels) {
    const states = new OwnStates(level);
    let previous: PlayerState | undefined;
    for (const { timeMs, usercmd } of framesOf(level)) {
      const [from, to] = states.span(usercmd.serverTime, usercmd.serverTime) ?? [];
      // A slow client may have no frame inside the gap that holds a teleport.
      if (!from || !previous || !states.span(previous.commandTime, from.commandTime)) track.interrupt();
      if (from) track.add({ timeMs, origin: originBetween(from, to, usercmd.serverTime) });
      previous = from;
    }
  }
  return track;
}

/** Where the snapshots of a level put the player in `slot`, by server time. */
export function reportedTrack({ snapshots }: Level, slot: number): Track {
  const track = new Track();
  let previous: EntityState | undefined;
  for (const { snapshot } of snapshots) {
    const entity = livingPlayer(snapshot, slot);
    if (!entity || !previous || teleported(previous, entity)) track.interrupt();
    if (entity) track.add({ timeMs: snapshot.serverTime, origin: entity.pos.trBase });
    previous = entity;
  }
  return track;
}
