// What `inspect` reports. docs/captures.md describes each field.

import { formatEndpoint, type Vec3 } from '../common';
import { type Format, Legs, type ObservedConnection, type Traffic } from '../capture';
import {
  Configstring,
  infoGet,
  Limit,
  SnapFlag,
  type Configstrings,
  type Framing,
  type ServerMessage,
} from '../q3proto';
import { Leg, type PlayerSummary } from './leg';
import type { MeshSummary } from './mesh-traffic';
import { DemoConnection, type MessageSource, type Reading } from './reading';
import { RealLag, type RealPair, remarksOnLag } from './real-lag';

export interface DirectionSummary {
  datagrams?: number;
  messages: number;
  bytes: number;
  messagesPerSecond: number;
  bytesPerSecond: number;
  lost?: number;
  stale?: number;
  unreadable: number;
  bytesBy: Record<string, number>;
}

export interface ConnectionSummary {
  id: number;
  client?: string;
  server?: string;
  framing?: Framing;
  hostname: string;
  game: string;
  maps: string[];
  clientNum: number | null;
  side: Leg['side'];
  /** The ids of the same player's other connections. */
  otherLegs: number[];
  players: { slot: number; name: string; token: boolean }[];
  seconds: number;
  messages: number;
  gamestates: number;
  snapshots: number;
  lastTime: number | null;
  lastOrigin: Vec3 | null;
  toClient: DirectionSummary;
  toServer?: DirectionSummary;
}

export interface FileSummary {
  format: Format;
  truncated: boolean;
  packets?: number;
  udpDatagrams?: number;
  players: PlayerSummary[];
  mesh?: MeshSummary;
  /** Only if they were asked for. */
  pairs?: RealPair[];
  warnings: string[];
}

export type Summary = FileSummary & { connections: ConnectionSummary[] };

/** Words the report piece by piece: each connection, and then the file. */
export interface Report {
  connection(summary: ConnectionSummary): string;
  end(summary: FileSummary): string;
}

const MAX_BACKLOG = 256;

type Connection = ObservedConnection | DemoConnection;

/** Adds up one connection. */
class Tally {
  private readonly facts: Omit<
    ConnectionSummary,
    'side' | 'otherLegs' | 'players' | 'seconds' | 'toClient' | 'toServer'
  >;
  private readonly names = new Map<number, string>();
  private checksumFeed: number | undefined;
  private playedMs = 0;
  private previousTime = Infinity;

  constructor(
    readonly connection: Connection,
    readonly leg: Leg,
  ) {
    const isDemo = connection instanceof DemoConnection;
    this.facts = {
      id: connection.id,
      client: isDemo ? undefined : formatEndpoint(connection.client),
      server: isDemo ? undefined : formatEndpoint(connection.server),
      framing: isDemo ? undefined : connection.framing,
      hostname: '',
      game: '',
      maps: [],
      clientNum: null,
      messages: 0,
      gamestates: 0,
      snapshots: 0,
      lastTime: null,
      lastOrigin: null,
    };
  }

  add({ gamestate, snapshot, commands }: ServerMessage): void {
    const { facts } = this;
    const { configstrings } = this.connection;
    facts.messages++;
    if (gamestate) {
      const serverinfo = configstrings.get(Configstring.SERVERINFO);
      const map = infoGet(serverinfo, 'mapname');
      // A gamestate also comes again after a loss or a download.
      if (gamestate.checksumFeed !== this.checksumFeed || map !== facts.maps.at(-1)) facts.maps.push(map);
      this.checksumFeed = gamestate.checksumFeed;
      this.previousTime = Infinity;
      facts.gamestates++;
      facts.clientNum = gamestate.clientNum;
      facts.hostname = infoGet(serverinfo, 'sv_hostname');
      facts.game = infoGet(serverinfo, 'gamename');
    }
    if (gamestate || commands.some(({ text }) => /^b?cs/.test(text))) this.notePlayers(configstrings);
    if (!snapshot) return;
    facts.snapshots++;
    // While a client loads or leaves, its playerstate is whatever the server's buffer held.
    if (snapshot.snapFlags & SnapFlag.NOT_ACTIVE) return;
    this.playedMs += Math.max(0, snapshot.serverTime - this.previousTime);
    facts.lastTime = this.previousTime = snapshot.serverTime;
    facts.lastOrigin = snapshot.ps.origin;
  }

  summary(): ConnectionSummary {
    const { connection, leg } = this;
    const facts = {
      ...this.facts,
      side: leg.side,
      otherLegs: leg.chain.filter((other) => other !== leg).map(({ id }) => id),
      players: [...this.names]
        .sort(([a], [b]) => a - b)
        .map(([slot, name]) => ({ slot, name, token: leg.showsToken(slot) })),
    };
    if (connection instanceof DemoConnection) {
      const seconds = this.playedMs / 1000;
      const counts = { messages: facts.messages, bytes: connection.bytes, unreadable: connection.unreadable };
      return { ...facts, seconds, toClient: rates({ ...counts, bits: connection.decoder.bits }, seconds) };
    }
    const { toClient, toServer } = connection.traffic;
    const heard = [toClient, toServer].filter(({ datagrams }) => datagrams > 0);
    const spanMs = Math.max(...heard.map(({ lastMs }) => lastMs)) - Math.min(...heard.map(({ firstMs }) => firstMs));
    const seconds = Math.max(0, Math.round(spanMs)) / 1000;
    const direction = (traffic: Readonly<Traffic>): DirectionSummary => {
      const { datagrams, lost, stale } = traffic;
      return { datagrams, lost, stale, ...rates(traffic, seconds) };
    };
    return { ...facts, seconds, toClient: direction(toClient), toServer: direction(toServer) };
  }

  private notePlayers(configstrings: Configstrings): void {
    for (let slot = 0; slot < Limit.clients; slot++) {
      const info = configstrings.get(Configstring.PLAYERS + slot);
      if (info !== '') this.names.set(slot, infoGet(info, 'n'));
    }
  }
}

function rates(counts: Pick<Traffic, 'messages' | 'bytes' | 'unreadable' | 'bits'>, seconds: number): DirectionSummary {
  const { messages, bytes, unreadable, bits } = counts;
  const perSecond = (count: number): number => (seconds > 0 ? Math.round((count / seconds) * 10) / 10 : 0);
  const bytesBy = Object.fromEntries(Object.entries(bits).map(([part, count]) => [part, Math.floor(count / 8)]));
  bytesBy.headers = Object.values(bytesBy).reduce((rest, part) => rest - part, bytes);
  return {
    messages,
    bytes,
    messagesPerSecond: perSecond(messages),
    bytesPerSecond: perSecond(bytes),
    unreadable,
    bytesBy,
  };
}

export class Summarizer {
  private readonly open = new Map<number, Tally>();
  private readonly finished: ConnectionSummary[] = [];
  private readonly legs = new Legs<Leg>();
  private readonly players: PlayerSummary[] = [];
  private readonly lag: RealLag | undefined;
  private unreadable = 0;

  constructor(
    private readonly source: MessageSource,
    { lag = false } = {},
  ) {
    this.lag = lag ? new RealLag() : undefined;
  }

  add(reading: Reading): void {
    if (reading.kind === 'connectionless') return;
    const { connection } = reading;
    let tally = this.open.get(connection.id);
    if (tally?.connection !== connection) {
      tally = new Tally(connection, new Leg(connection.id, this.legs));
      this.open.set(connection.id, tally);
    }
    tally.leg.see(reading);
    this.lag?.see(tally.leg, reading);
    if (reading.kind === 'server') tally.add(reading.message);
  }

  /** Nothing until many connections have ended. Then it gives those, so that memory does not grow with the file. */
  takeBacklog(): ConnectionSummary[] {
    for (const tally of this.open.values()) if (tally.connection.ended) this.finish(tally);
    return this.finished.length > MAX_BACKLOG ? this.takeFinished() : [];
  }

  /** At the end of the file. */
  takeRest(): ConnectionSummary[] {
    for (const tally of this.open.values()) this.finish(tally);
    return this.takeFinished();
  }

  /** After `takeRest`. */
  fileSummary(): FileSummary {
    const { file, warnings } = this.source;
    const { format, truncated, counts } = file;
    if (this.unreadable > 0) warnings.push(`${this.unreadable} of the messages could not be decoded and were skipped`);
    const totals = format === 'demo' ? {} : { packets: counts.packets, udpDatagrams: counts.udpDatagrams };
    const mesh = format === 'demo' ? undefined : this.source.mesh.summary;
    const players = this.players.toSorted((a, b) => Math.min(...a.connections) - Math.min(...b.connections));
    const pairs = this.lag?.finish();
    if (pairs) warnings.push(...remarksOnLag(format, players, pairs));
    return { format, truncated, ...totals, players, mesh, pairs, warnings };
  }

  private finish(tally: Tally): void {
    const summary = tally.summary();
    this.unreadable += summary.toClient.unreadable + (summary.toServer?.unreadable ?? 0);
    this.finished.push(summary);
    this.open.delete(summary.id);
    const { leg } = tally;
    leg.finished = true;
    const player = leg.chain.every(({ finished }) => finished) && leg.player;
    if (player) this.players.push(player);
  }

  private takeFinished(): ConnectionSummary[] {
    return this.finished.splice(0).sort((a, b) => a.id - b.id);
  }
}
