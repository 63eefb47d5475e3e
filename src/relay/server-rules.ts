import type { MapRequest } from '../bsp';
import { type Physics, physicsOf } from '../movement';
import { atoi, Configstring, type Configstrings, infoGet } from '../q3proto';
import type { HitTest } from './scene/view';

/** OpenArena's game types from 3 up have teams, but for these. */
const TEAMLESS_GAME_TYPES = [10, 13];

/** All that the sidecar takes from serverinfo and systeminfo. */
export interface ServerRules {
  /** The admin has said `sets q3mesh 0`. */
  readonly optedOut: boolean;
  /** The game shows its own player without prediction, so a repeated playerstate would make the camera step. */
  readonly synchronous: boolean;
  /** The userinfo key that the game copies to all clients unchanged. */
  readonly tokenKey: string;
  readonly hitTest: HitTest;
  readonly serverFrameMs: number;
  readonly physics: Physics;
  readonly map: MapRequest;
}

export function serverRules(configstrings: Configstrings): ServerRules {
  const serverinfo = (key: string): string => infoGet(configstrings.get(Configstring.SERVERINFO), key);
  const systeminfo = (key: string): string => infoGet(configstrings.get(Configstring.SYSTEMINFO), key);
  const words = (key: string): string[] => systeminfo(key).split(' ').filter(Boolean);

  const gameType = atoi(serverinfo('g_gametype'));
  const teamInstagib =
    atoi(serverinfo('g_instantgib')) !== 0 && gameType >= 3 && !TEAMLESS_GAME_TYPES.includes(gameType);
  const delag = serverinfo('g_delagHitscan');

  return {
    optedOut: /^\s*(0+|off|no|false)\s*$/i.test(serverinfo('q3mesh')),
    synchronous: atoi(systeminfo('g_synchronousClients')) !== 0,
    tokenKey: teamInstagib ? 'g_redteam' : 'color2',
    // A game that has this setting has the whole of OpenArena's lag compensation.
    hitTest: delag === '' ? 'live' : atoi(delag) === 0 ? 'last-frame' : 'rewound',
    serverFrameMs: 1000 / (atoi(systeminfo('sv_fps')) || 20),
    physics: physicsOf(serverinfo, systeminfo),
    map: {
      name: serverinfo('mapname'),
      game: systeminfo('fs_game'),
      baseGame: serverinfo('gamename'),
      paks: words('sv_paks').map(atoi),
      referencedPaks: words('sv_referencedPaks').map(atoi),
      referencedPakNames: words('sv_referencedPakNames'),
    },
  };
}
