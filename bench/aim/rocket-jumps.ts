import { sleep } from '../../src/lab/engines';
import { GRAVITY, KEY, runExperiment, type ScriptedClient, Weapon } from '../../src/lab/match';
import { Range } from '../../src/lab/plays';
import { Arena } from '../../src/arena';
import { Button, ENTITYNUM_NONE } from '../../src/q3proto';
import { bothWays } from '../fair/both';
import { meanNoLower } from '../fair/findings';
import { MESHED, PLAIN, type Row } from './row';

/** Lets the jumps fall on all moments of the server's frames. */
const EVERY_MS = 2407;

/** Fires at the floor in the frame of each jump. The heights are those that no ceiling would have cut short. */
async function jump(client: ScriptedClient, ms: number): Promise<number[]> {
  const heights: number[] = [];
  const floor = client.origin[2];
  let jumpAt = -Infinity;
  client.onSnapshot = ({ ps: { origin, velocity } }) => {
    if (velocity[2] > 0)
      heights.push(Math.max(heights.pop() ?? 0, origin[2] - floor + velocity[2] ** 2 / (2 * GRAVITY)));
  };
  client.script = ({ now, ps }) => {
    if (now < jumpAt || ps.groundEntityNum === ENTITYNUM_NONE) return { pitch: 89 };
    jumpAt = now + EVERY_MS;
    heights.push(0);
    return { pitch: 89, up: KEY, buttons: Button.ATTACK, commands: ['give ammo'] };
  };
  await sleep(ms);
  return heights.slice(0, -1);
}

/** A rocket that starts at a later time explodes when the player has risen further. */
export const rocketJumps: Row = async (server, ms) => {
  if (server.mod !== 'ratmod') return [];
  const heights = await runExperiment((experiment) =>
    bothWays(async (meshed) => {
      const range = await Range.open(experiment, server);
      const options = meshed ? MESHED : PLAIN;
      await range.target('target', options);
      const jumper = await range.join('jumper', 'RED', options);
      await jumper.place(Arena.duel[0].origin, Arena.duel[0].yaw);
      jumper.command('give all', 'god');
      jumper.script = () => ({ weapon: Weapon.ROCKET_LAUNCHER });
      await range.start();
      return jump(jumper, ms);
    }),
  );
  return [meanNoLower('height, units', heights, 0)];
};
