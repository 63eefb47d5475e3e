import { atoi, ServerRule } from '../q3proto';
import type { MapRequest } from '../bsp';
import type { Physics, StockRules } from '../movement';
import { type Answer, type Game, gameOf, type TokenRoute } from './games';
import { type Ban, banOf, demandsLevelField } from './permission';
import { physicsOf, stockRulesOf } from './physics';
import type { ServerSettings } from './settings';

/** OpenArena's game types from 3 up have teams, but for these. */
const TEAMLESS_GAME_TYPES = [10, 13];

/** How the server decides what a shot hits. */
export interface Rewinding extends Pick<Game, 'hitscanWeapons' | 'toUsercmdTime' | 'unrewound' | 'obeys'> {
  readonly hitscan: Answer;
  readonly missiles: Answer;
  readonly predictsMissiles: boolean;
}

/** All that q3mesh takes a server's game to be. */
export interface GameProfile extends Pick<Game, 'name' | 'family' | 'mindsRepeats'> {
  readonly ban: Ban | undefined;
  /** The mesh is allowed only while every human in play has a sidecar. */
  readonly levelField: boolean;
  readonly physics: Physics;
  /** Undefined unless weapons and events work as in the stock game. */
  readonly stockRules: StockRules | undefined;
  readonly rewinding: Rewinding;
  /** By `sv_fps`, which not every game publishes. */
  readonly statedFrameMs: number | undefined;
  /** That, or else the stock one. */
  readonly serverFrameMs: number;
  /** To be tried in this order. */
  readonly tokenRoutes: readonly TokenRoute[];
  /** The game shows missiles and their explosions as soon as it has them, a snapshot before all else. */
  readonly earlyMissiles: boolean;
  readonly floodProtection: boolean;
  readonly map: MapRequest;
}

export function profileOf(settings: ServerSettings): GameProfile {
  const { serverinfo, systeminfo } = settings;
  const game = gameOf(settings);
  const { name, family, mindsRepeats, tokenRoutes } = game;
  const words = (key: string): string[] => systeminfo(key).split(' ').filter(Boolean);
  const fps = atoi(systeminfo('sv_fps') || serverinfo('sv_fps'));
  const statedFrameMs = fps > 0 ? Math.max(1, Math.trunc(1000 / fps)) : undefined;
  return {
    name,
    family,
    mindsRepeats,
    ban: banOf(settings),
    levelField: demandsLevelField(settings),
    physics: physicsOf(family, settings),
    stockRules: stockRulesOf(family, settings),
    rewinding: rewindingOf(game, settings),
    statedFrameMs,
    serverFrameMs: statedFrameMs ?? ServerRule.frameMs,
    tokenRoutes: overwritesColours(settings) ? ['g_redteam'] : tokenRoutes,
    earlyMissiles: family === 'openarena',
    floodProtection: serverinfo('sv_floodProtect') !== '0',
    map: {
      name: serverinfo('mapname'),
      game: systeminfo('fs_game'),
      baseGame: serverinfo('gamename'),
      version: serverinfo('version'),
      paks: words('sv_paks').map(atoi),
      referencedPaks: words('sv_referencedPaks').map(atoi),
      referencedPakNames: words('sv_referencedPakNames'),
    },
  };
}

function rewindingOf(game: Game, settings: ServerSettings): Rewinding {
  const { hitscanWeapons, toUsercmdTime, unrewound, obeys } = game;
  return {
    hitscan: game.rewindsHitscan(settings),
    missiles: game.rewindsMissiles,
    predictsMissiles: game.predictsMissiles(settings),
    hitscanWeapons,
    toUsercmdTime,
    unrewound,
    obeys,
  };
}

/** OpenArena's team instagib does. */
function overwritesColours({ serverinfo }: ServerSettings): boolean {
  const gameType = atoi(serverinfo('g_gametype'));
  return atoi(serverinfo('g_instantgib')) !== 0 && gameType >= 3 && !TEAMLESS_GAME_TYPES.includes(gameType);
}
