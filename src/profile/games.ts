// The games that we know. docs/games.md has the same table, and its sources.
import { atoi, Weapon } from '../q3proto';
import type { ServerSettings } from './settings';

export type Answer = 'yes' | 'no' | 'unknown';

/** A userinfo key that the game copies to all clients, or private chat in a game that names the sender's slot. */
export type TokenRoute = 'color2' | 'g_redteam' | 'tell';

export interface Game {
  readonly name: string;
  /** Whose data it needs. OpenArena's descendants also share its movement, and show missiles a snapshot early. */
  readonly family: 'quake3' | 'openarena';
  readonly isRunBy: (settings: ServerSettings) => boolean;
  /** Whether hitscan shots are tested against the world as it was at the shooter's usercmd time. */
  readonly rewindsHitscan: (settings: ServerSettings) => Answer;
  /** The weapons that count as hitscan there. */
  readonly hitscanWeapons: readonly number[] | 'any';
  readonly rewindsMissiles: Answer;
  /** If it rewinds, then to the usercmd's time, and not by a ping that it measures in some other way. */
  readonly toUsercmdTime: boolean;
  /** The game draws the player's missiles before the server has them, and knows them again by their launch time. */
  readonly predictsMissiles: (settings: ServerSettings) => boolean;
  /** A shot that is not rewound is tested against the targets as they are, or as they were a server frame ago. */
  readonly unrewound: 'live' | 'last-frame';
  /** The userinfo keys by which a player sets their own rewinding. */
  readonly obeys: readonly ('cg_delag' | 'cg_cmdTimeNudge')[];
  readonly tokenRoutes: readonly TokenRoute[];
  /** An old playerstate under a new time makes the game play its own events again, and take back a pickup. */
  readonly mindsRepeats?: true;
}

const QUAKE3_FOLDERS = /^(|baseq3|missionpack)$/i;
const OPENARENA_FOLDERS = /^(|baseoa|missionpack)$/i;
const RATMOD_PREDICTS_MISSILES = 8;
const HITSCAN = [Weapon.MACHINEGUN, Weapon.SHOTGUN, Weapon.LIGHTNING, Weapon.RAILGUN, Weapon.CHAINGUN];
const COMPENSATION_KEYS = /unlag|delag|antilag/i;

const switchedBy =
  (key: string) =>
  ({ serverinfo }: ServerSettings): Answer =>
    serverinfo(key) === '' ? 'unknown' : atoi(serverinfo(key)) === 0 ? 'no' : 'yes';

const named =
  (pattern: RegExp) =>
  ({ serverinfo }: ServerSettings): boolean =>
    pattern.test(serverinfo('gamename'));

/** Its mods change `gamename`, but keep its settings. Before joining, only the serverinfo is known. */
function descendsFromOpenArena({ serverinfo, systeminfo }: ServerSettings): boolean {
  const names = ['gamename', 'com_gamename', 'version'].map(serverinfo).join(' ');
  return (
    systeminfo('pmove_float') !== '' || serverinfo('g_instantgib') !== '' || /baseoa|openarena|\+oa\b/i.test(names)
  );
}

/** Mods keep the name `baseq3` too, so any sign of one, or of a lost key, counts against it. */
function isStockQuake3(settings: ServerSettings): boolean {
  return (
    named(/^(baseq3|missionpack)$/i)(settings) &&
    QUAKE3_FOLDERS.test(settings.systeminfo('fs_game')) &&
    !settings.keys.some((key) => COMPENSATION_KEYS.test(key)) &&
    !settings.mayHaveLost('g_unlagged')
  );
}

const isStockOpenArena = (settings: ServerSettings): boolean =>
  named(/^baseoa$/i)(settings) && OPENARENA_FOLDERS.test(settings.systeminfo('fs_game'));

export const isStock = (settings: ServerSettings): boolean => isStockOpenArena(settings) || isStockQuake3(settings);

const OPENARENA: Game = {
  name: 'OpenArena',
  family: 'openarena',
  isRunBy: isStockOpenArena,
  rewindsHitscan: switchedBy('g_delagHitscan'),
  hitscanWeapons: HITSCAN,
  rewindsMissiles: 'no',
  toUsercmdTime: true,
  predictsMissiles: () => false,
  unrewound: 'last-frame',
  obeys: ['cg_delag', 'cg_cmdTimeNudge'],
  tokenRoutes: ['color2', 'g_redteam'],
};

const UNKNOWN: Game = {
  name: 'an unknown mod',
  family: 'quake3',
  isRunBy: () => true,
  rewindsHitscan: () => 'unknown',
  hitscanWeapons: 'any',
  rewindsMissiles: 'unknown',
  toUsercmdTime: true,
  predictsMissiles: () => false,
  unrewound: 'last-frame',
  obeys: [],
  tokenRoutes: ['color2', 'g_redteam'],
};

/** The first row that fits counts. `gamename` alone does not tell a game. */
const GAMES: readonly Game[] = [
  {
    ...OPENARENA,
    name: 'Ratmod',
    isRunBy: ({ serverinfo }) => ['g_ratFlags', 'g_delagMissileMaxLatency'].some((key) => serverinfo(key) !== ''),
    hitscanWeapons: [Weapon.GAUNTLET, ...HITSCAN],
    // Its switch is on by default, and is not published.
    rewindsMissiles: 'unknown',
    predictsMissiles: ({ serverinfo }) => (atoi(serverinfo('g_ratFlags')) & RATMOD_PREDICTS_MISSILES) !== 0,
    obeys: ['cg_delag'],
  },
  {
    ...OPENARENA,
    name: 'AfterShock',
    isRunBy: ({ serverinfo, systeminfo }) => systeminfo('g_delagprojectiles') !== '' || serverinfo('g_ruleset') !== '',
  },
  OPENARENA,
  {
    ...OPENARENA,
    name: 'a mod of OpenArena',
    isRunBy: descendsFromOpenArena,
    // It may obey the player's keys or ignore them, as Ratmod does one.
    rewindsHitscan: (settings) => (OPENARENA.rewindsHitscan(settings) === 'no' ? 'no' : 'unknown'),
    hitscanWeapons: 'any',
    obeys: [],
  },
  { ...UNKNOWN, name: 'CPMA', isRunBy: named(/^cpma$/i), toUsercmdTime: false },
  { ...UNKNOWN, name: 'OSP', isRunBy: named(/^osp$/i) },
  { ...UNKNOWN, name: 'Excessive Plus', isRunBy: named(/^excessiveplus$/i) },
  { ...UNKNOWN, name: 'Urban Terror', isRunBy: named(/^q3ur?t4/i), toUsercmdTime: false },
  {
    ...UNKNOWN,
    name: 'baseq3a',
    isRunBy: (settings) => named(/^baseq3$/i)(settings) && settings.serverinfo('g_unlagged') !== '',
    rewindsHitscan: switchedBy('g_unlagged'),
    hitscanWeapons: HITSCAN,
    rewindsMissiles: 'no',
    // It cuts color2, but a game that only looks like it may not, and there every release finds the token.
    tokenRoutes: ['color2', 'tell'],
    mindsRepeats: true,
  },
  {
    ...UNKNOWN,
    name: 'baseq3',
    isRunBy: isStockQuake3,
    rewindsHitscan: () => 'no',
    rewindsMissiles: 'no',
    unrewound: 'live',
  },
];

export const gameOf = (settings: ServerSettings): Game => GAMES.find(({ isRunBy }) => isRunBy(settings)) ?? UNKNOWN;
