import { isDeepStrictEqual } from 'node:util';
import { add, subtract } from '../../common';
import { copyEntity, type EntityState, type Snapshot } from '../../q3proto';
import { isInterpolated, pinned } from '../scene/server-picture';
import { liftOrigin } from '../snapshots';

/** A held clock still jumps for a snapshot that is 100 ms old, of which `cl_timeNudge` may be 30. */
const MAX_AGE_MS = 65;

/**
 * baseq3a predicts afresh when a new time comes with an old playerstate. It then plays our sounds again, and takes a
 * pickup back with a cry of pain. So such a snapshot bears the time of the one before, and is drawn just as it is.
 */
export function underTimeOf(before: Snapshot, snapshot: Snapshot): Snapshot {
  const { serverTime, ps } = before;
  if (snapshot.ps.commandTime !== ps.commandTime || snapshot.serverTime - serverTime > MAX_AGE_MS) return snapshot;
  // A lift moves the origin with the time.
  if (!isDeepStrictEqual({ ...snapshot.ps, origin: ps.origin }, { ...ps })) return snapshot;

  // The game carries a rider along with its lift from the snapshot's time on.
  const setBack = (entity: EntityState): EntityState => {
    const then = isInterpolated(entity) && liftOrigin(snapshot, entity.groundEntityNum, serverTime);
    if (!then) return entity;
    const now = liftOrigin(snapshot, entity.groundEntityNum, snapshot.serverTime)!;
    const rider = copyEntity(entity);
    rider.pos = pinned(entity.pos, add(entity.pos.trBase, subtract(then, now)));
    return rider;
  };
  const { snapFlags, areamask, entities } = snapshot;
  return { serverTime, snapFlags, areamask, ps, entities: entities.map(setBack) };
}
