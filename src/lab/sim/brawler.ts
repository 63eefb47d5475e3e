import { Button, EntityFlag, EntityType } from '../../q3proto';
import { Arena, arenaRoute } from '../arena';
import { followWaypoints, type Frame, lookAt, randomInput, respawning, type Script } from '../player';
import type { Random } from '../random';

/** The hall comes up most, so that players meet. */
const GOALS = [
  ...Array.from({ length: 6 }, () => Arena.rooms.hall),
  ...Object.values(Arena.rooms),
  Arena.lift,
  Arena.jumpPad,
  Arena.teleporter,
  Arena.pool,
];

/** Plays on the arena: walks its rooms, rides its machines, fools about, and fires rockets at whoever it sees. */
export function brawler(random: Random): Script {
  let activity: Script = () => ({});
  let changeAt = -Infinity;
  let teleportBit = 0;

  return respawning((frame) => {
    const { now, ps } = frame;
    if (now >= changeAt || (ps.eFlags & EntityFlag.TELEPORT_BIT) !== teleportBit) {
      teleportBit = ps.eFlags & EntityFlag.TELEPORT_BIT;
      // No route leads off the ledge.
      const fights = ps.origin[2] >= Arena.ledge[2] || (opponentIn(frame) !== undefined && random.chance(0.7));
      activity = fights ? fight(random) : followWaypoints(arenaRoute(ps.origin, random.pick(GOALS)));
      changeAt = now + random.between(1000, 6000);
    }
    return activity(frame);
  });
}

const opponentIn = ({ entities }: Frame): Frame['entities'][number] | undefined =>
  entities.find(({ state }) => state.eType === EntityType.PLAYER && !(state.eFlags & EntityFlag.DEAD));

function fight(random: Random): Script {
  const dodge = randomInput(random);
  return (frame) => {
    const opponent = opponentIn(frame);
    if (!opponent) return dodge(frame);
    const [x, y, z] = opponent.origin;
    return { ...dodge(frame), ...lookAt(frame.ps.origin, [x, y, z - 40]), buttons: Button.ATTACK };
  };
}
