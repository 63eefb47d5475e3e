import { type Collision, Contents } from '../../bsp';
import type { Random, Vec3 } from '../../common';
import { type DrawnEntity, type Frame, lookAt, randomInput, respawning, type Script } from '../../player';
import { Button } from '../../q3proto';
import { isLivingPlayer } from '../../sidecar/snapshots';
import { eyeOf } from '../match';

const THINK_MS = 250;
const POINT: Vec3 = [0, 0, 0];
/** From the machine gun to the plasma gun. */
const GUNS = [2, 3, 4, 5, 6, 7, 8];
const STAT_WEAPONS = 2;
const AIM_ERROR_DEGREES = 6;
const FIRING_SHARE = 0.6;

/** Fights on any map: runs and jumps at random, and fires one of its guns at somebody in its line of sight. */
export function fighter(random: Random, collision: Collision, zeal = 1): Script {
  const roam = randomInput(random);
  let thinkAt = -Infinity;
  let target: number | undefined;
  let weapon: number | undefined;
  let error = 0;

  const think = ({ now, ps, entities }: Frame): void => {
    const eye = eyeOf(ps);
    const isTarget = ({ state, origin }: DrawnEntity): boolean =>
      isLivingPlayer(state) && collision.trace(eye, origin, POINT, POINT, Contents.SOLID).fraction === 1;
    const targets = entities.filter(isTarget);
    const guns = GUNS.filter((gun) => ps.stats[STAT_WEAPONS] & (1 << gun) && ps.ammo[gun] > 0);
    target = targets.length > 0 && random.chance(FIRING_SHARE * zeal) ? random.pick(targets).state.number : undefined;
    if (guns.length > 0 && (!guns.includes(weapon!) || random.chance(0.05))) weapon = random.pick(guns);
    error = random.between(-AIM_ERROR_DEGREES, AIM_ERROR_DEGREES);
    thinkAt = now + THINK_MS;
  };

  return respawning((frame) => {
    if (frame.now >= thinkAt) think(frame);
    const { forward, right, up, yaw } = roam(frame);
    const opponent = frame.entities.find(({ state }) => state.number === target);
    if (!opponent) return { forward, right, up, weapon, yaw, pitch: 0 };
    const aim = lookAt(eyeOf(frame.ps), opponent.origin);
    return { forward, right, up, weapon, yaw: aim.yaw + error, pitch: aim.pitch, buttons: Button.ATTACK };
  });
}
