import { carriesToken, type Legs } from '../capture';
import { Configstring, type Configstrings, infoGet, Limit, printable, SnapFlag, type Snapshot } from '../q3proto';
import { InsertionMeter } from './insertions';
import { PingMeter } from './ping';
import type { GameReading } from './reading';

export interface PlayerSummary {
  readonly clientNum: number;
  /** Safe to print. */
  readonly name: string;
  /** The ids of its legs, from the game's side to the server's. */
  readonly connections: readonly number[];
  readonly pingMs: number | null;
  readonly token: boolean;
  /** Null behind a sidecar whose game's side is not in the file. */
  readonly insertedSnapshots: number | null;
}

/** What one connection tells of its player, who may have more: one on each side of a sidecar or another proxy. */
export class Leg {
  clientNum: number | undefined;
  name = '';
  /** One for each map. A server draws them at random, so they tell who played together. */
  readonly checksumFeeds = new Set<number>();
  /** A sidecar speaks on it. Only that puts a token into the userinfo. */
  fromSidecar = false;
  /** The file has no more of it. */
  finished = false;
  /** In the order in which the first gamestate passed them. */
  private legs: readonly Leg[] = [this];
  private userinfo = '';
  /** Of the last player in each slot: whether it has shown a token, and whether it has gone. */
  private readonly tokens = new Set<number>();
  private readonly vacated = new Set<number>();
  private readonly ping = new PingMeter();
  private readonly insertions = new InsertionMeter();
  private snapshots = 0;

  constructor(
    readonly id: number,
    private readonly finder: Legs<Leg>,
  ) {}

  /** All of the player's, from the game's side to the server's. */
  get chain(): Leg[] {
    const rank = (leg: Leg): number => (leg.everInserting ? 0 : leg.fromSidecar ? 2 : 1);
    return this.legs.toReversed().sort((a, b) => rank(a) - rank(b));
  }

  /** Null if nothing shows a proxy between the game and the server. */
  get side(): 'game' | 'server' | null {
    if (this.everInserting) return 'game';
    if (this.fromSidecar || this.chain[0] !== this) return 'server';
    return this.legs.length > 1 ? 'game' : null;
  }

  /** Undefined if no gamestate came. */
  get player(): PlayerSummary | undefined {
    const { clientNum, chain } = this;
    if (clientNum === undefined) return undefined;
    const [inner, outer] = [chain[0], chain.at(-1)!];
    return {
      clientNum,
      name: inner.name,
      connections: chain.map(({ id }) => id),
      pingMs: outer.ping.ms,
      token: this.showsToken(clientNum),
      insertedSnapshots: inner.fromSidecar ? null : inner.insertedOver(outer),
    };
  }

  /** By all the player's legs, as a sidecar keeps tokens from its game. It inserts only while its own is out. */
  showsToken(slot: number): boolean {
    return this.legs.some((leg) => leg.tokens.has(slot) || (slot === leg.clientNum && leg.everInserting));
  }

  see(reading: GameReading): void {
    if (reading.kind === 'client') {
      const { userinfo } = reading.connection;
      if (userinfo !== this.userinfo) this.fromSidecar ||= carriesToken((this.userinfo = userinfo), 'userinfo');
      return this.ping.fromGame(reading.message, reading.timeMs);
    }
    const { connection, message, sequence, timeMs } = reading;
    const { gamestate, snapshot, commands } = message;
    if (timeMs !== undefined) this.ping.fromServer(sequence, message, timeMs);
    if (gamestate) {
      if (this.clientNum === undefined) this.legs = this.finder.add(this, gamestate, timeMs ?? 0);
      this.clientNum = gamestate.clientNum;
      this.checksumFeeds.add(gamestate.checksumFeed);
    }
    if (gamestate || commands.some(({ text }) => /^b?cs/.test(text))) this.noteConfigstrings(connection.configstrings);
    if (snapshot && !(snapshot.snapFlags & SnapFlag.NOT_ACTIVE)) this.noteSnapshot(snapshot);
  }

  private get everInserting(): boolean {
    return this.insertions.everInserting;
  }

  private insertedOver(outer: Leg): number {
    if (!this.everInserting) return 0;
    return outer.everInserting ? this.insertions.count : Math.max(0, this.snapshots - outer.snapshots);
  }

  private noteSnapshot({ serverTime }: Snapshot): void {
    this.snapshots++;
    this.insertions.noteSnapshot(serverTime);
  }

  private noteConfigstrings(configstrings: Configstrings): void {
    const { tokens, vacated } = this;
    this.insertions.noteConfigstrings(configstrings);
    for (let slot = 0; slot < Limit.clients; slot++) {
      const info = configstrings.get(Configstring.PLAYERS + slot);
      if (info === '') {
        if (tokens.has(slot)) vacated.add(slot);
        continue;
      }
      if (vacated.delete(slot)) tokens.delete(slot);
      if (!tokens.has(slot) && carriesToken(info, 'configstring')) tokens.add(slot);
      if (slot === this.clientNum) this.name = printable(infoGet(info, 'n'));
    }
  }
}
