import { EntityFlag, type EntityState, EntityType, SnapFlag, type Snapshot } from '../q3proto';
import { lerp, travel } from '../common';
import { framesOf } from './frames';
import type { Level, Recording } from './recording';
import type { Point } from './track';

/** A living player as one frame of another player's client drew it. */
export interface DrawnFrame extends Point {
  readonly renderTime: number;
  /** The frame before drew the player too, and no teleport lies between. */
  readonly continues: boolean;
  /** The newest of the player's states that has weight in `origin`. */
  readonly newest: EntityState;
}

export function livingPlayer(snapshot: Snapshot, slot: number): EntityState | undefined {
  const entity = snapshot.entities.find(({ number }) => number === slot);
  return entity?.eType === EntityType.PLAYER && !(entity.eFlags & EntityFlag.DEAD) ? entity : undefined;
}

export function teleported(before: { eFlags: number }, after: { eFlags: number }): boolean {
  return ((before.eFlags ^ after.eFlags) & EntityFlag.TELEPORT_BIT) !== 0;
}

export function restarted(before: Snapshot, after: Snapshot): boolean {
  return ((before.snapFlags ^ after.snapFlags) & SnapFlag.SERVERCOUNT) !== 0;
}

/** Where the watcher's client drew the player in `slot`, for each frame that showed it alive. */
export function drawnFrames(watcher: Recording, slot: number): DrawnFrame[] {
  return watcher.levels.flatMap((level) => [...drawnIn(level, slot)]);
}

function* drawnIn(level: Level, slot: number): Generator<DrawnFrame> {
  const { snapshots } = level;
  let arrived = 0;
  let current = 0;
  let previous: EntityState | undefined;

  for (const { timeMs, renderTime } of framesOf(level)) {
    while (arrived < snapshots.length && snapshots[arrived].timeMs < timeMs) arrived++;
    while (current + 1 < arrived && snapshots[current + 1].snapshot.serverTime <= renderTime) current++;
    const { snapshot } = snapshots[current];
    const next = current + 1 < arrived ? snapshots[current + 1].snapshot : undefined;

    const entity = livingPlayer(snapshot, slot);
    if (entity) {
      const continues = previous !== undefined && !teleported(previous, entity);
      const elapsed = Math.max(0, renderTime - snapshot.serverTime);
      const target = next?.entities.find(({ number }) => number === slot);
      const drawn =
        next && target && !teleported(entity, target) && !restarted(snapshot, next)
          ? interpolate(entity, target, elapsed / (next.serverTime - snapshot.serverTime))
          : extrapolate(entity, Math.min(elapsed, level.extrapolationMs));
      yield { timeMs, renderTime, continues, ...drawn };
    }
    previous = entity;
  }
}

type Drawn = Pick<DrawnFrame, 'origin' | 'newest'>;

function interpolate(from: EntityState, to: EntityState, fraction: number): Drawn {
  if (!(fraction > 0)) return extrapolate(from, 0);
  return { origin: lerp(from.pos.trBase, to.pos.trBase, fraction), newest: to };
}

function extrapolate(from: EntityState, ms: number): Drawn {
  return { origin: travel(from.pos.trBase, from.pos.trDelta, ms), newest: from };
}
