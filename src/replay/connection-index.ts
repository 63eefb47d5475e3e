import { isInserting, Legs } from '../capture';
import { Configstring, infoGet, printable } from '../q3proto';
import type { CapturedMessage } from './source';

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
    entry.alreadyMeshed ||= isInserting(configstrings);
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
  const legs = new Legs<IndexEntry>();
  const players = new Set(inOrder.map((entry) => legs.add(entry, entry.gamestate!, entry.gamestate!.now)));
  return new Set(
    [...players].flatMap((views) => {
      const best = views.reduce((a, b) => (isBetter(a, b) ? a : b));
      return views.filter((view) => view !== best);
    }),
  );
}

/** The server's own stream, as near to the player as the capture has it. */
function isBetter(a: IndexEntry, b: IndexEntry): boolean {
  if (a.alreadyMeshed !== b.alreadyMeshed) return b.alreadyMeshed;
  return (a.gamestate!.now - b.gamestate!.now || b.id - a.id) > 0;
}
