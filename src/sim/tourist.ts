import { Arena, arenaRoute } from '../arena';
import type { Random } from '../common';
import { followWaypoints, respawning, type Script, strafe } from '../player';
import { EntityFlag } from '../q3proto';
import { within } from './game/vector';

const { hall, north, far, east } = Arena.rooms;
const ROOMS = [hall, north, far, east];
/** Somebody else may stand in the room's very middle. */
const ARRIVED_UNITS = 100;
/** Longer than any walk. One who has not arrived by then is stuck, as against another in a corridor. */
const PATIENCE_MS = 12_000;

/** Plays on the arena: walks to one of its rooms, dodges there for a while, and walks on. It never shoots. */
export function tourist(random: Random): Script {
  let activity: Script = () => ({});
  let goal: (typeof ROOMS)[number] | undefined;
  let leaveAt = -Infinity;
  let teleportBit = 0;

  return respawning((frame) => {
    const { now, ps } = frame;
    if (now >= leaveAt || (ps.eFlags & EntityFlag.TELEPORT_BIT) !== teleportBit) {
      teleportBit = ps.eFlags & EntityFlag.TELEPORT_BIT;
      goal = random.pick(ROOMS);
      // No route leads off the ledge.
      activity = ps.origin[2] >= Arena.ledge[2] ? strafe(random) : followWaypoints(arenaRoute(ps.origin, goal));
      leaveAt = now + PATIENCE_MS;
    } else if (goal && within(ps.origin, goal, ARRIVED_UNITS)) {
      goal = undefined;
      activity = strafe(random, { range: ARRIVED_UNITS });
      leaveAt = now + random.between(2000, 5000);
    }
    return activity(frame);
  });
}
