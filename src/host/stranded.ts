import { type Endpoint, formatEndpoint } from '../common';
import { scopeOf } from '../mesh';

/** The goodbyes of a game that is leaving anyway come all at once. */
const PATIENCE_MS = 250;
/** The game shows a line for `con_notifytime`, which is 3 s. */
const REMIND_MS = 2500;
/** Even a game that is still connecting sends once a second. */
const FORGET_MS = 3000;
const MAX_GAMES = 16;

interface Game {
  heardAt: number;
  dueAt: number;
  told: boolean;
}

/**
 * Games that play on in a connection that we do not know, because an earlier sidecar on this port held it. Its keys
 * ended with that sidecar, so only the player can mend it.
 */
export class StrandedGames {
  private readonly games = new Map<string, Game>();

  /** Call this for each such datagram. Says whether to tell the player now. */
  heard(from: Endpoint, now: number): 'tell' | 'remind' | undefined {
    // A source on the internet may be forged, and our answer is longer than its datagram.
    if (scopeOf(from.address) === 'public') return undefined;
    for (const [key, { heardAt }] of this.games) if (now - heardAt > FORGET_MS) this.games.delete(key);
    const key = formatEndpoint(from);
    const game = this.games.get(key);
    if (!game) {
      if (this.games.size < MAX_GAMES) this.games.set(key, { heardAt: now, dueAt: now + PATIENCE_MS, told: false });
      return undefined;
    }
    game.heardAt = now;
    if (now < game.dueAt) return undefined;
    const { told } = game;
    game.dueAt = now + REMIND_MS;
    game.told = true;
    return told ? 'remind' : 'tell';
  }
}
