import { isMarker, isToken, markerOf } from '../mesh';
import { atoi, Configstring, type Configstrings, infoGet, Limit, printable, Team } from '../q3proto';

/** Under these names `color2` and `g_redteam` appear in a player's configstring. */
export const TOKEN_KEYS = ['c2', 'g_redteam'];

/** Who is on the server. */
export interface Roster {
  /** By slot, safe to print. */
  readonly names: ReadonlyMap<number, string>;
  /** As the server sent them. */
  readonly colouredNames: ReadonlyMap<number, string>;
  readonly tokens: ReadonlyMap<number, string>;
  /** Of those whose token travels as chat, whether it has arrived or not. */
  readonly markers: ReadonlyMap<number, string>;
  readonly spectators: ReadonlySet<number>;
  readonly bots: ReadonlySet<number>;
  readonly teams: ReadonlyMap<number, number>;
}

/** `told`: the newest token that each slot has sent as chat. It counts while the slot shows its marker. */
export function readRoster(configstrings: Configstrings, told: ReadonlyMap<number, string> = new Map()): Roster {
  const names = new Map<number, string>();
  const colouredNames = new Map<number, string>();
  const tokens = new Map<number, string>();
  const markers = new Map<number, string>();
  const spectators = new Set<number>();
  const bots = new Set<number>();
  const teams = new Map<number, number>();
  for (let slot = 0; slot < Limit.clients; slot++) {
    const info = configstrings.get(Configstring.PLAYERS + slot);
    if (info === '') continue;
    names.set(slot, printable(infoGet(info, 'n')));
    colouredNames.set(slot, infoGet(info, 'n'));
    teams.set(slot, atoi(infoGet(info, 't')));
    if (teams.get(slot) === Team.SPECTATOR) spectators.add(slot);
    if (infoGet(info, 'skill') !== '') bots.add(slot);
    const lastWords = TOKEN_KEYS.map((key) => infoGet(info, key).split(' ').at(-1)!);
    const marker = lastWords.find(isMarker);
    if (marker) markers.set(slot, marker);
    const toldToken = told.get(slot);
    const token = toldToken && markerOf(toldToken) === marker ? toldToken : lastWords.find(isToken);
    if (token) tokens.set(slot, token);
  }
  return { names, colouredNames, tokens, markers, spectators, bots, teams };
}

/** All whom the player in that slot can be meant to shoot, dead or alive. */
export function opponentsOf({ teams }: Roster, slot: number): number[] {
  const own = teams.get(slot);
  if (own === Team.SPECTATOR) return [];
  const hasMates = own === Team.RED || own === Team.BLUE;
  return [...teams].flatMap(([other, team]) =>
    other === slot || team === Team.SPECTATOR || (hasMates && team === own) ? [] : [other],
  );
}

/** Those who show a token, or a marker for one. */
export const sidecarSlots = ({ names, tokens, markers }: Roster): number[] =>
  [...names.keys()].filter((slot) => tokens.has(slot) || markers.has(slot));

/** The name of a human in play who shows no sidecar, if there is one. */
export function plainPlayerIn(roster: Roster, ownSlot: number): string | undefined {
  const { names, spectators, bots } = roster;
  const exempt = [ownSlot, ...spectators, ...bots, ...sidecarSlots(roster)];
  return [...names].find(([slot]) => !exempt.includes(slot))?.[1];
}
