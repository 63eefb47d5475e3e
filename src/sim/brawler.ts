import { Button, EntityFlag, EntityType } from '../q3proto';
import { Arena, arenaRoute } from '../arena';
import { followWaypoints, type Frame, lookAt, randomInput, respawning, type Script } from '../player';
import type { Random, Vec3 } from '../common';
import { within } from './game/vector';

const PLACES = [...Object.values(Arena.rooms), Arena.lift, Arena.jumpPad, Arena.teleporter, Arena.pool, Arena.step];
const NEARBY = 1200;

/**
 * Plays on the arena: walks about, rides its machines, and fires rockets at whoever it sees. It keeps coming back to
 * `haunt`, so that those who share one meet often.
 */
export function brawler(random: Random, haunt: Vec3 = Arena.rooms.hall): Script {
  const nearby = PLACES.filter((place) => within(place, haunt, NEARBY));
  let activity: Script = () => ({});
  let changeAt = -Infinity;
  let teleportBit = 0;

  return respawning((frame) => {
    const { now, ps } = frame;
    if (now >= changeAt || (ps.eFlags & EntityFlag.TELEPORT_BIT) !== teleportBit) {
      teleportBit = ps.eFlags & EntityFlag.TELEPORT_BIT;
      // No route leads off the ledge.
      const fights = ps.origin[2] >= Arena.ledge[2] || (opponentIn(frame) !== undefined && random.chance(0.7));
      activity = fights
        ? fight(random)
        : followWaypoints(arenaRoute(ps.origin, random.pick(random.chance(0.85) ? nearby : PLACES)));
      changeAt = now + random.between(1000, 4000);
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
