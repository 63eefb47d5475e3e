import { Arena, arenaRoute } from '../arena';
import type { Random, Vec3 } from '../common';
import { followWaypoints, type Frame, type Input, respawning, type Script, strafe } from '../player';
import { EntityFlag, EntityType } from '../q3proto';
import { within } from './game/vector';

const { hall, north, far, east } = Arena.rooms;
const ROOMS = [hall, north, far, east];
/** Somebody else may stand in the room's very middle. */
const ARRIVED_UNITS = 100;
/** A walker steps aside for anybody this near. */
const ELBOW_ROOM = 128;
const KEY = 127;
/** Longer than any walk. One who has not arrived by then is stuck. */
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
    return goal ? givingWay(activity(frame), frame) : activity(frame);
  });
}

/** All walk along the middle of a corridor, and would else shove each other for as long as their ways agree. */
function givingWay(input: Input, { ps, entities }: Frame): Input {
  const radians = ((input.yaw ?? ps.viewangles[1]) * Math.PI) / 180;
  const [cos, sin] = [Math.cos(radians), Math.sin(radians)];
  const offset = ([x, y]: Vec3): [number, number] => [x - ps.origin[0], y - ps.origin[1]];
  const inTheWay = entities
    .filter(({ state, origin }) => state.eType === EntityType.PLAYER && within(origin, ps.origin, ELBOW_ROOM))
    .map(({ origin }) => offset(origin))
    .map(([x, y]) => ({ ahead: x * cos + y * sin, right: x * sin - y * cos }))
    .find(({ ahead, right }) => ahead > 0 && Math.abs(right) < ELBOW_ROOM / 2);
  if (!inTheWay) return input;
  // Two who meet head on both keep right.
  return { ...input, right: inTheWay.right > ELBOW_ROOM / 8 ? -KEY : KEY };
}
