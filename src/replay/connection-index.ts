import { Configstring, infoGet, printable } from '../q3proto';
import type { CapturedMessage } from './source';

/** What a sidecar puts in its game's systeminfo while it inserts snapshots. */
const SIDECAR_TIMESCALE = '1.0001';
/** One gamestate passes all the points of a capture within this time. */
const SAME_GAMESTATE_MS = 1000;

/** What the replay must know of a connection before it begins. */
export interface IndexEntry {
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
export class ConnectionIndex {
  readonly entries = new Map<number, IndexEntry>();

  see(captured: CapturedMessage): void {
    const { id, configstrings, clientNum } = captured.connection;
    const entry = this.entries.get(id) ?? { id, name: '', messages: 0, checksumFeeds: new Set(), alreadyMeshed: false };
    this.entries.set(id, entry);
    entry.messages++;
    if (captured.kind !== 'server') return;

    const { gamestate, commands } = captured.message;
    if (gamestate) {
      entry.gamestate ??= { now: captured.now, clientNum: gamestate.clientNum, checksumFeed: gamestate.checksumFeed };
      entry.checksumFeeds.add(gamestate.checksumFeed);
    }
    if (clientNum === undefined || (!gamestate && commands.length === 0)) return;
    entry.name ||= printable(infoGet(configstrings.get(Configstring.PLAYERS + clientNum), 'n'));
    entry.alreadyMeshed ||= infoGet(configstrings.get(Configstring.SYSTEMINFO), 'timescale') === SIDECAR_TIMESCALE;
  }

  /**
   * The connections that played together. A capture on both sides of a proxy holds a player twice: the better view of
   * that player takes entry in the match, and the other is a match by itself.
   */
  matches(): IndexEntry[][] {
    const entries = [...this.entries.values()];
    const doubles = doublesAmong(entries);
    return [...joinedByMaps(entries.filter((entry) => !doubles.has(entry))), ...[...doubles].map((entry) => [entry])];
  }
}

/** Those who shared a map are one match, and so are all who shared another with any of them. */
function joinedByMaps(entries: readonly IndexEntry[]): IndexEntry[][] {
  const byFeed = new Map<number, IndexEntry[]>();
  for (const entry of entries) {
    for (const feed of entry.checksumFeeds)
      byFeed
        .set(feed, byFeed.get(feed) ?? [])
        .get(feed)!
        .push(entry);
  }
  const unplaced = new Set(entries);
  const matches: IndexEntry[][] = [];
  for (const first of unplaced) {
    const match = new Set([first]);
    for (const entry of match) {
      unplaced.delete(entry);
      for (const feed of entry.checksumFeeds) {
        for (const other of byFeed.get(feed) ?? []) match.add(other);
        byFeed.delete(feed);
      }
    }
    matches.push([...match]);
  }
  return matches;
}

/** The views of a player of whom there is a better one. */
function doublesAmong(entries: readonly IndexEntry[]): Set<IndexEntry> {
  const inOrder = entries.filter(({ gamestate }) => gamestate).sort((a, b) => a.gamestate!.now - b.gamestate!.now);
  const doubles = new Set<IndexEntry>();
  let recent: IndexEntry[] = [];
  for (const entry of inOrder) {
    const { now, checksumFeed, clientNum } = entry.gamestate!;
    recent = recent.filter(({ gamestate }) => now - gamestate!.now < SAME_GAMESTATE_MS);
    for (const other of recent) {
      const isSamePlayer = other.gamestate!.checksumFeed === checksumFeed && other.gamestate!.clientNum === clientNum;
      if (isSamePlayer) doubles.add(isBetter(entry, other) ? other : entry);
    }
    recent.push(entry);
  }
  return doubles;
}

/** The server's own stream, as near to the player as the capture has it. */
function isBetter(a: IndexEntry, b: IndexEntry): boolean {
  if (a.alreadyMeshed !== b.alreadyMeshed) return b.alreadyMeshed;
  return (a.gamestate!.now - b.gamestate!.now || b.id - a.id) > 0;
}
