import { type Collision, Contents } from '../../src/bsp';
import { distance, type Vec3 } from '../../src/common';
import { sleep } from '../../src/lab/engines';
import { eyeOf, runExperiment } from '../../src/lab/match';
import { MACHINEGUN, Range } from '../../src/lab/plays';
import type { DrawnEntity, Frame } from '../../src/player';
import { Configstring, infoGet, Limit } from '../../src/q3proto';
import { bothWays, mapBoth } from '../fair/both';
import { MESHED, PLAIN, type Row } from './row';
import { hitsAsWell } from './score';

/** Small and open. Bots need a stock map, for its routes. */
const MAP = 'oa_dm7';
const BOTS = ['Sarge', 'Major'];
/** Within this, every bullet that is aimed at the middle hits. */
const MAX_RANGE = 500;
/** No bullet meets an edge if a box of this size passes. */
const CLEARANCE = { mins: [-12, -12, -12], maxs: [12, 12, 12] } as const;

const isClear = (collision: Collision, from: Vec3, to: Vec3): boolean =>
  collision.trace(from, to, CLEARANCE.mins, CLEARANCE.maxs, Contents.SOLID).fraction === 1;

/** Bots roam a stock map. The other opponent is a peer, who stands and is shot at when the gunner meets it. */
export const bot: Row = async (server, ms) => {
  const runs = await runExperiment((experiment) =>
    bothWays(async (meshed) => {
      const range = await Range.open(experiment, server, { map: MAP, cvars: { bot_enable: 1, g_knockback: 0 } });
      const options = meshed ? MESHED : PLAIN;
      const [peer, client] = await Promise.all([
        range.join('peer', 'BLUE', options),
        range.join('gunner', 'RED', options),
      ]);
      for (const name of BOTS) await range.match.server.ask(`addbot ${name} 3 blue`, 'ClientBegin:');
      const isBot = (slot: number): boolean =>
        slot < Limit.clients && infoGet(client.game.configstrings.get(Configstring.PLAYERS + slot), 'skill') !== '';
      const isOpen = ({ origin }: DrawnEntity, { ps }: Frame): boolean =>
        distance(origin, ps.origin) < MAX_RANGE && isClear(range.match.map.collision, eyeOf(ps), origin);
      const mark = (): number => {
        const { frame } = client.game;
        return frame!.entities.find((it) => isBot(it.state.number) && isOpen(it, frame!))?.state.number ?? -1;
      };
      const gunner = range.arm(client, { gun: MACHINEGUN, mark });
      // Bots come for whom they can see.
      client.command('notarget');
      await range.start();
      await sleep(ms);
      return { gunner, peer };
    }),
  );
  return [
    hitsAsWell(
      'at bots',
      mapBoth(runs, ({ gunner }) => gunner.shots),
    ),
  ];
};
