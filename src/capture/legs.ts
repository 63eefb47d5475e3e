// A capture on both sides of a sidecar, or of any other proxy, holds one player as several connections: its legs.

import { BoundedMap } from '../common';
import { Configstring, type Configstrings, type Gamestate, infoGet } from '../q3proto';

/** What a sidecar puts in its game's systeminfo while it inserts snapshots. */
const SIDECAR_TIMESCALE = '1.0001';
/** One gamestate passes all the points of a capture within this time. */
const SAME_GAMESTATE_MS = 1000;
/** Far more than begin a map within that time. */
const REMEMBERED_GAMESTATES = 4096;

/** These are the configstrings of a game to which a sidecar is giving snapshots of its own. */
export const isInserting = (configstrings: Configstrings): boolean =>
  infoGet(configstrings.get(Configstring.SYSTEMINFO), 'timescale') === SIDECAR_TIMESCALE;

/** Tells the legs of one player by their first gamestate, whatever the addresses. */
export class Legs<Leg> {
  private readonly recent = new BoundedMap<string, { timeMs: number; legs: Leg[] }>(REMEMBERED_GAMESTATES);

  /** Gives that player's legs in the order of the calls. Those that come later are added to the same list. */
  add(leg: Leg, { checksumFeed, clientNum }: Pick<Gamestate, 'checksumFeed' | 'clientNum'>, timeMs: number): Leg[] {
    const key = `${checksumFeed} ${clientNum}`;
    const known = this.recent.get(key);
    const legs = known && Math.abs(timeMs - known.timeMs) < SAME_GAMESTATE_MS ? known.legs : [];
    legs.push(leg);
    this.recent.delete(key);
    this.recent.set(key, { timeMs, legs });
    return legs;
  }
}
