import { Configstring, infoGet, printable } from '../q3proto';
import type { Cue } from './source';

/** What a sidecar puts in its game's systeminfo while it inserts snapshots. */
const SIDECAR_TIMESCALE = '1.0001';
/** One gamestate passes all the points of a capture within this time. */
const SAME_GAMESTATE_MS = 1000;

/** What the replay must know of a connection before it begins. */
export interface Part {
  readonly id: number;
  name: string;
  messages: number;
  /** The first one. */
  gamestate?: { readonly now: number; readonly clientNum: number; readonly checksumFeed: number };
  /** One for each map. A server draws them at random, so they tell who played together, whatever the addresses. */
  readonly checksumFeeds: Set<number>;
  /** It is the way from a sidecar to its game. */
  alreadyMeshed: boolean;
}

/** Who is in a capture, from a first reading of it. */
export class Cast {
  readonly parts = new Map<number, Part>();

  see(cue: Cue): void {
    const { id, configstrings, clientNum } = cue.connection;
    const part = this.parts.get(id) ?? { id, name: '', messages: 0, checksumFeeds: new Set(), alreadyMeshed: false };
    this.parts.set(id, part);
    part.messages++;
    if (cue.kind !== 'server') return;

    const { gamestate, commands } = cue.message;
    if (gamestate) {
      part.gamestate ??= { now: cue.now, clientNum: gamestate.clientNum, checksumFeed: gamestate.checksumFeed };
      part.checksumFeeds.add(gamestate.checksumFeed);
    }
    if (clientNum === undefined || (!gamestate && commands.length === 0)) return;
    part.name ||= printable(infoGet(configstrings.get(Configstring.PLAYERS + clientNum), 'n'));
    part.alreadyMeshed ||= infoGet(configstrings.get(Configstring.SYSTEMINFO), 'timescale') === SIDECAR_TIMESCALE;
  }

  /**
   * The connections that played together. A capture on both sides of a proxy holds a player twice: the better view of
   * that player takes part in the match, and the other is a match by itself.
   */
  matches(): Part[][] {
    const parts = [...this.parts.values()];
    const doubles = doublesAmong(parts);
    return [...joinedByMaps(parts.filter((part) => !doubles.has(part))), ...[...doubles].map((part) => [part])];
  }
}

/** Those who shared a map are one match, and so are all who shared another with any of them. */
function joinedByMaps(parts: readonly Part[]): Part[][] {
  const byFeed = new Map<number, Part[]>();
  for (const part of parts) {
    for (const feed of part.checksumFeeds)
      byFeed
        .set(feed, byFeed.get(feed) ?? [])
        .get(feed)!
        .push(part);
  }
  const unplaced = new Set(parts);
  const matches: Part[][] = [];
  for (const first of unplaced) {
    const match = new Set([first]);
    for (const part of match) {
      unplaced.delete(part);
      for (const feed of part.checksumFeeds) {
        for (const other of byFeed.get(feed) ?? []) match.add(other);
        byFeed.delete(feed);
      }
    }
    matches.push([...match]);
  }
  return matches;
}

/** The views of a player of whom there is a better one. */
function doublesAmong(parts: readonly Part[]): Set<Part> {
  const inOrder = parts.filter(({ gamestate }) => gamestate).sort((a, b) => a.gamestate!.now - b.gamestate!.now);
  const doubles = new Set<Part>();
  let recent: Part[] = [];
  for (const part of inOrder) {
    const { now, checksumFeed, clientNum } = part.gamestate!;
    recent = recent.filter(({ gamestate }) => now - gamestate!.now < SAME_GAMESTATE_MS);
    for (const other of recent) {
      const isSamePlayer = other.gamestate!.checksumFeed === checksumFeed && other.gamestate!.clientNum === clientNum;
      if (isSamePlayer) doubles.add(isBetter(part, other) ? other : part);
    }
    recent.push(part);
  }
  return doubles;
}

/** The server's own stream, as near to the player as the capture has it. */
function isBetter(a: Part, b: Part): boolean {
  if (a.alreadyMeshed !== b.alreadyMeshed) return b.alreadyMeshed;
  return (a.gamestate!.now - b.gamestate!.now || b.id - a.id) > 0;
}
