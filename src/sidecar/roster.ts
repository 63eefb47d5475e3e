import { isToken } from '../mesh';
import { atoi, Configstring, type Configstrings, infoGet, Limit, printable, Team } from '../q3proto';

/** Under these names `color2` and `g_redteam` appear in a player's configstring. */
const TOKEN_KEYS = ['c2', 'g_redteam'];

/** Who is on the server. */
export interface Roster {
  /** By slot, safe to print. */
  readonly names: ReadonlyMap<number, string>;
  /** As the server sent them. */
  readonly colouredNames: ReadonlyMap<number, string>;
  readonly tokens: ReadonlyMap<number, string>;
  readonly spectators: ReadonlySet<number>;
}

export function readRoster(configstrings: Configstrings): Roster {
  const names = new Map<number, string>();
  const colouredNames = new Map<number, string>();
  const tokens = new Map<number, string>();
  const spectators = new Set<number>();
  for (let slot = 0; slot < Limit.clients; slot++) {
    const info = configstrings.get(Configstring.PLAYERS + slot);
    if (info === '') continue;
    names.set(slot, printable(infoGet(info, 'n')));
    colouredNames.set(slot, infoGet(info, 'n'));
    if (atoi(infoGet(info, 't')) === Team.SPECTATOR) spectators.add(slot);
    const token = TOKEN_KEYS.map((key) => infoGet(info, key).split(' ').at(-1)!).find(isToken);
    if (token) tokens.set(slot, token);
  }
  return { names, colouredNames, tokens, spectators };
}
