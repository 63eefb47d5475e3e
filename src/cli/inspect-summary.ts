// What `inspect` reports. docs/inspect.md describes each field.

import { endpointText, type Format, type ObservedConnection, type Traffic } from '../capture';
import {
  Configstring,
  infoGet,
  Limit,
  SnapFlag,
  type Configstrings,
  type Framing,
  type ServerMessage,
  type Vec3,
} from '../q3proto';
import { DemoConnection, type MessageSource, type Reading } from './inspect-reading';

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
  players: { slot: number; name: string }[];
  seconds: number;
  messages: number;
  gamestates: number;
  snapshots: number;
  lastTime: number | null;
  lastOrigin: Vec3 | null;
  toClient: DirectionSummary;
  toServer?: DirectionSummary;
}

export interface Summary {
  format: Format;
  truncated: boolean;
  packets?: number;
  udpDatagrams?: number;
  warnings: string[];
  connections: ConnectionSummary[];
}

type Connection = ObservedConnection | DemoConnection;

/** Adds up one connection. It holds on to counters only, so that an ended connection's decoder can be freed. */
class Tally {
  private readonly facts: Omit<ConnectionSummary, 'players' | 'seconds' | 'toClient' | 'toServer'>;
  private readonly source: DemoConnection | ObservedConnection['traffic'];
  private readonly names = new Map<number, string>();
  private checksumFeed: number | undefined;
  private playedMs = 0;
  private previousTime = Infinity;

  constructor(connection: Connection) {
    const isDemo = connection instanceof DemoConnection;
    this.source = isDemo ? connection : connection.traffic;
    this.facts = {
      id: connection.id,
      client: isDemo ? undefined : endpointText(connection.client),
      server: isDemo ? undefined : endpointText(connection.server),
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

  add({ gamestate, snapshot, commands }: ServerMessage, configstrings: Configstrings): void {
    const { facts } = this;
    facts.messages++;
    if (gamestate) {
      const serverinfo = configstrings.get(Configstring.SERVERINFO);
      const map = detach(infoGet(serverinfo, 'mapname'));
      // A gamestate also comes again after a loss or a download.
      if (gamestate.checksumFeed !== this.checksumFeed || map !== facts.maps.at(-1)) facts.maps.push(map);
      this.checksumFeed = gamestate.checksumFeed;
      this.previousTime = Infinity;
      facts.gamestates++;
      facts.clientNum = gamestate.clientNum;
      facts.hostname = detach(infoGet(serverinfo, 'sv_hostname'));
      facts.game = detach(infoGet(serverinfo, 'gamename'));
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
    const { source, facts } = this;
    const players = [...this.names].sort(([a], [b]) => a - b).map(([slot, name]) => ({ slot, name }));
    if (source instanceof DemoConnection) {
      const seconds = this.playedMs / 1000;
      const counts = { messages: facts.messages, bytes: source.bytes, unreadable: source.unreadable };
      return { ...facts, players, seconds, toClient: rates({ ...counts, bits: source.decoder.bits }, seconds) };
    }
    const heard = [source.toClient, source.toServer].filter(({ datagrams }) => datagrams > 0);
    const spanMs = Math.max(...heard.map(({ lastMs }) => lastMs)) - Math.min(...heard.map(({ firstMs }) => firstMs));
    const seconds = Math.max(0, Math.round(spanMs)) / 1000;
    const direction = (traffic: Readonly<Traffic>): DirectionSummary => {
      const { datagrams, lost, stale } = traffic;
      return { datagrams, lost, stale, ...rates(traffic, seconds) };
    };
    return { ...facts, players, seconds, toClient: direction(source.toClient), toServer: direction(source.toServer) };
  }

  private notePlayers(configstrings: Configstrings): void {
    for (let slot = 0; slot < Limit.clients; slot++) {
      const info = configstrings.get(Configstring.PLAYERS + slot);
      if (info !== '') this.names.set(slot, detach(infoGet(info, 'n')));
    }
  }
}

/** V8 keeps a whole string alive for as long as any slice of it. */
function detach(text: string): string {
  return Buffer.from(text, 'latin1').toString('latin1');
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
  private readonly byConnection = new WeakMap<Connection, Tally>();
  private readonly byId = new Map<number, Tally>();

  constructor(private readonly source: MessageSource) {}

  add(reading: Reading): void {
    if (reading.kind === 'connectionless') return;
    const { connection } = reading;
    let tally = this.byConnection.get(connection);
    if (!tally) {
      tally = new Tally(connection);
      this.byConnection.set(connection, tally);
      this.byId.set(connection.id, tally);
    }
    if (reading.kind === 'server') tally.add(reading.message, connection.configstrings);
  }

  summary(): Summary {
    const { format, truncated, counts } = this.source.file;
    const connections = [...this.byId.values()].map((tally) => tally.summary()).sort((a, b) => a.id - b.id);
    const unreadable = connections.reduce(
      (sum, { toClient, toServer }) => sum + toClient.unreadable + (toServer?.unreadable ?? 0),
      0,
    );
    const warnings = this.source.warnings;
    if (unreadable > 0) warnings.push(`${unreadable} of the messages could not be decoded and were skipped`);
    const totals = format === 'demo' ? {} : { packets: counts.packets, udpDatagrams: counts.udpDatagrams };
    return { format, truncated, ...totals, warnings, connections };
  }
}
