import { type Collision, Contents } from '../../src/bsp';
import { distance, length, type Vec3 } from '../../src/common';
import { sleep } from '../../src/lab/engines';
import { eyeOf, isLivingPlayer, raised, runExperiment, type ScriptedClient } from '../../src/lab/match';
import { MACHINEGUN, type Orders, Range } from '../../src/lab/plays';
import type { DrawnEntity } from '../../src/player';
import { Configstring, infoGet, Limit } from '../../src/q3proto';
import { bothWays, mapBoth } from '../fair/both';
import { MESHED, PLAIN, type Row } from './row';
import { hitsAsWell } from './score';

/** Small and open. Bots need a stock map, for its routes. */
const MAP = 'oa_dm7';
const BOTS = ['Sarge', 'Major', 'Grism', 'Kyonshi'];
const PATIENCE_MS = 2000;
/** By then the bot has left the spot. Whoever stands there is killed by the gunner's arrival. */
const TRAIL_MS = 700;
const ELBOW_ROOM = 100;
/** Within this, every bullet that is aimed at the middle hits. */
const MAX_RANGE = 500;
/** No bullet meets an edge if a box of this size passes. */
const CLEARANCE = { mins: [-12, -12, -12], maxs: [12, 12, 12] } as const;

const isClear = (collision: Collision, from: Vec3, to: Vec3): boolean =>
  collision.trace(from, to, CLEARANCE.mins, CLEARANCE.maxs, Contents.SOLID).fraction === 1;

const isBot = ({ game }: ScriptedClient, { state: { number } }: DrawnEntity): boolean =>
  number < Limit.clients && infoGet(game.configstrings.get(Configstring.PLAYERS + number), 'skill') !== '';

/** Stands and shoots at any bot in the open. When there is none, it moves to where it has just seen one. */
function huntBots(client: ScriptedClient, collision: Collision): Orders {
  let trail: { readonly at: number; readonly origin: Vec3 } | undefined;
  let moveAt = -Infinity;
  const mark = (): number => {
    const { now, ps, entities } = client.game.frame!;
    const bots = entities.filter((it) => isBot(client, it) && isLivingPlayer(it.state));
    const open = bots.find(
      ({ origin }) => distance(origin, ps.origin) < MAX_RANGE && isClear(collision, eyeOf(ps), origin),
    );
    if (open) moveAt = now + PATIENCE_MS;
    if (trail && now - trail.at > TRAIL_MS) {
      const spot = trail.origin;
      const isFree = entities.every(
        ({ state, origin }) => !isLivingPlayer(state) || distance(origin, spot) > ELBOW_ROOM,
      );
      if (now >= moveAt && isFree) {
        client.command(`setviewpos ${raised(spot, 4).map(Math.round).join(' ')} 0`);
        moveAt = now + PATIENCE_MS;
      }
      trail = undefined;
    }
    // The two gunners follow different bots, so as not to arrive on one spot together.
    const followed = bots.find(({ state }) => state.number % 2 === client.slot % 2);
    trail ??= followed && { at: now, origin: followed.origin };
    return open && length(ps.velocity) < 10 ? open.state.number : -1;
  };
  return { gun: MACHINEGUN, mark };
}

/** Bots roam a stock map. The other opponent is a peer. */
export const bot: Row = async (server, ms) => {
  const gunners = await runExperiment(async (experiment) => {
    const range = await Range.open(experiment, server, { map: MAP, cvars: { bot_enable: 1, g_knockback: 0 } });
    const peer = await range.join('peer', 'BLUE', MESHED);
    peer.command('god');
    const clients = await bothWays((meshed) => range.join(meshed ? 'meshed' : 'plain', 'RED', meshed ? MESHED : PLAIN));
    for (const name of BOTS) await range.match.server.ask(`addbot ${name} 3 blue`, 'ClientBegin:');
    const gunners = mapBoth(clients, (client) => range.arm(client, huntBots(client, range.match.map.collision)));
    // Bots come for whom they can see.
    for (const client of [clients.plain, clients.meshed]) client.command('notarget');
    await range.start();
    await sleep(ms);
    return gunners;
  });
  return [
    hitsAsWell(
      'at bots',
      mapBoth(gunners, ({ shots }) => shots),
    ),
  ];
};
