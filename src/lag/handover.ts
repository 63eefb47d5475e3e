import type { EntityState } from '../q3proto';
import { drawnFrames, livingPlayer } from './drawn';
import { framesOf } from './frames';
import type { Recording } from './recording';
import { lastUpTo } from './track';

/** The server cuts others' angles to whole degrees. The mesh keeps them to a usercmd's precision. */
const slack = (yaw: number): number => (Number.isInteger(yaw) ? 1 : 0.01);

interface Sighting {
  readonly timeMs: number;
  readonly entity: EntityState;
}

/** For a frame of the mover, by its time: the time of the watcher's first frame with its data. NaN if none came. */
export type Handover = (frameMs: number) => number;

/**
 * Follows single frames from a mover who turns left steadily, so that the yaw numbers them. A frame has come once the
 * watcher's yaw for the mover has reached it, so half a turn must take longer than the longest delay.
 */
export function handovers(mover: Recording, watcher: Recording): Record<'held' | 'drawn', Handover> {
  const [level] = mover.levels;
  const frames = framesOf(level);
  const yawAt = (frameMs: number): number => {
    const { usercmd } = frames[lastUpTo(frames, frameMs, ({ timeMs }) => timeMs)];
    const { ps } = level.snapshots[lastUpTo(level.snapshots, frameMs, ({ timeMs }) => timeMs)].snapshot;
    return ((usercmd.angles[1] + ps.delta_angles[1]) * 360) / 65536;
  };
  const among =
    (sightings: readonly Sighting[]): Handover =>
    (frameMs) => {
      const yaw = yawAt(frameMs);
      for (let i = lastUpTo(sightings, frameMs, ({ timeMs }) => timeMs) + 1; i < sightings.length; i++) {
        const seen = sightings[i].entity.apos.trBase[1];
        if (Math.sin(((seen + slack(seen) - yaw) * Math.PI) / 180) > 0) return sightings[i].timeMs;
      }
      return NaN;
    };
  return {
    held: among(newestHeld(watcher, level.clientNum)),
    drawn: among(drawnFrames(watcher, level.clientNum).map(({ timeMs, newest }) => ({ timeMs, entity: newest }))),
  };
}

/** The player in the newest snapshot that each frame has, drawn yet or not. */
function newestHeld({ levels: [level] }: Recording, slot: number): Sighting[] {
  return framesOf(level).flatMap(({ timeMs }) => {
    const newest = level.snapshots[lastUpTo(level.snapshots, timeMs, (arrival) => arrival.timeMs)];
    const entity = newest && livingPlayer(newest.snapshot, slot);
    return entity ? [{ timeMs, entity }] : [];
  });
}
