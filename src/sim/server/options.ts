import type { Physics } from '../../movement';
import { type Framing, infoSet } from '../../q3proto';
import type { Game } from '../../player';

export type Settings = Readonly<Record<string, string>>;

export interface ServerOptions {
  /** Whose entities, physics and settings. Default `openarena`. */
  readonly game?: Game;
  /** Default `legacy`. */
  readonly framing?: Framing;
  /** `sv_fps`. Default 20. */
  readonly fps?: number;
  /** The first map's time. Default 400, as on a server that has just started. */
  readonly startTime?: number;
  /** Added to the stock values, or in their place. */
  readonly serverinfo?: Settings;
  readonly systeminfo?: Settings;
  /** Run in place of what the settings announce, as a mod would. */
  readonly physics?: Partial<Physics>;
  /** How much of a key of a player's configstring the game keeps, as baseq3a does 7 of `c2`. */
  readonly keepsChars?: Readonly<Record<string, number>>;
  /** What clients can download, by path. */
  readonly files?: Readonly<Record<string, Buffer>>;
}

export const infoOf = (settings: Settings, base = ''): string =>
  Object.entries(settings).reduce((info, [key, value]) => infoSet(info, key, value), base);

export function serverinfoOf({ game = 'openarena', serverinfo }: ServerOptions): string {
  const ofGame: Settings = game === 'baseq3' ? { gamename: 'baseq3' } : { gamename: 'baseoa', g_delagHitscan: '0' };
  const stock = { sv_hostname: 'simulated', sv_maxclients: '64', sv_floodProtect: '1', g_gametype: '0', dmflags: '0' };
  return infoOf({ ...stock, ...ofGame, ...serverinfo });
}

export function systeminfoOf({ game = 'openarena', fps = 20, systeminfo }: ServerOptions): string {
  const ofGame: Settings = game === 'baseq3' ? {} : { pmove_float: '1', sv_fps: String(fps) };
  const stock = { sv_pure: '0', sv_cheats: '0', timescale: '1', pmove_fixed: '0', pmove_msec: '8' };
  return infoOf({ ...stock, g_synchronousClients: '0', ...ofGame, ...systeminfo });
}
