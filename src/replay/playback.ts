import type { MapRequest } from '../bsp';
import { type Endpoint, Random, sum } from '../common';
import type { Datagram } from '../capture';
import type { SidecarEvent } from '../sidecar';
import { EventLoop, InterestStudy, Path } from '../virtual';
import type { IndexEntry } from './connection-index';
import { Maps } from './maps';
import { type Match, ReplayedConnection, type ReplayWiring } from './replayed-connection';
import type { CapturedMessage } from './source';
import { Userinfos } from './tokens';
import { type ConnectionResult, DEFAULT_PEER_DELAY_MS, type ReplayOptions } from './types';

/** Lets a sidecar send the usercmds that it holds before it is closed. */
const LINGER_MS = 100;

/** All connections and their network, in virtual time. Add messages, and run it up to before the next. */
export class Playback implements ReplayWiring {
  readonly loop = new EventLoop();
  /** Those that have opened since the caller last emptied it. */
  readonly opened: ReplayedConnection[] = [];
  readonly warnings = new Set<string>();
  /** What has been sent since the caller last emptied it. Times are ours. */
  readonly sent: Datagram[] = [];
  private readonly roles = new Map<number, { entry: IndexEntry; match: Match }>();
  /** One for all pairs, as each packet's fate is drawn by itself. */
  private readonly path: Path;
  private readonly messages: number;
  private added = 0;
  /** By connection, until they close. Then only their results are kept. */
  private readonly connections = new Map<number, ReplayedConnection>();
  private readonly finished = new Map<number, ConnectionResult>();
  /** By mesh address. */
  private readonly playing = new Map<string, ReplayedConnection>();
  /** The sidecars' timers go on for ever, so the clock stops at the last thing that the capture has. */
  private scriptedUntil = 0;
  private readonly mapRequests: [ReplayedConnection, MapRequest][] = [];
  private readonly maps: Maps;

  constructor(
    matches: readonly (readonly IndexEntry[])[],
    readonly options: ReplayOptions,
  ) {
    const { peerDelayMs = DEFAULT_PEER_DELAY_MS, faults, seed = 1 } = options;
    this.path = new Path({ ...faults, delayMs: peerDelayMs }, new Random(seed));
    this.messages = sum(matches.flat().map(({ messages }) => messages));
    this.maps = new Maps(options.roots ?? [], (message) => this.warnings.add(message));
    for (const entries of matches) {
      const match = { userinfos: new Userinfos(), study: new InterestStudy(options.filter, this.loop) };
      for (const entry of entries) this.roles.set(entry.id, { entry, match });
    }
  }

  /** Of the capture's messages, the share that has been added. */
  get share(): number {
    return this.added / Math.max(1, this.messages);
  }

  /** By connection, in the order in which they began. */
  get results(): Map<number, ConnectionResult> {
    const unfinished = [...this.connections].map(([id, replayed]) => [id, replayed.result] as const);
    return new Map([...this.finished, ...unfinished].sort(([a], [b]) => a - b));
  }

  add(captured: CapturedMessage): void {
    const replayed = this.connections.get(captured.connection.id) ?? this.replayed(captured);
    // The file has grown since its first reading.
    if (!replayed || replayed.unread === 0) return;
    this.added++;
    if (captured.kind === 'server') {
      replayed.plain.received(captured.message, captured.now);
      this.script(captured.now, () => replayed.playServer(captured.sequence, captured.message));
    } else {
      replayed.plain.sent(captured.message, captured.now);
      for (const { now, packet } of replayed.packetsOf(captured.message, captured.now)) {
        this.script(now, () => replayed.playGame(packet));
      }
    }
    if (--replayed.unread === 0) this.script(captured.now + LINGER_MS, () => this.close(replayed));
  }

  /** Plays all messages up to `time`. The clock stands still while a map loads. */
  async runUpTo(time: number): Promise<void> {
    while (this.loop.step(Math.min(time, this.scriptedUntil))) {
      for (const [replayed, request] of this.mapRequests.splice(0)) replayed.map = await this.maps.get(request);
    }
    for (const { match } of this.connections.values()) match.study.throwIfFailed();
  }

  toPeer(datagram: Buffer, from: Endpoint, to: Endpoint): void {
    this.record(datagram, from, to);
    const arrival = this.path.arrival(this.loop.now);
    if (arrival !== undefined) this.loop.at(arrival, () => this.playing.get(to.address)?.fromPeer(datagram, from));
  }

  record(payload: Buffer, from: Endpoint, to: Endpoint): void {
    if (this.options.output) this.sent.push({ timeMs: this.loop.now, from, to, payload });
  }

  needMap(replayed: ReplayedConnection, request: MapRequest): void {
    this.mapRequests.push([replayed, request]);
  }

  report({ entry }: ReplayedConnection, { level, message }: SidecarEvent): void {
    if (level !== 'info') this.warnings.add(`the sidecar of ${entry.name || 'a player'} says: ${message}`);
  }

  private script(time: number, action: () => void): void {
    this.scriptedUntil = Math.max(this.scriptedUntil, time, this.loop.now);
    this.loop.at(time, action);
  }

  private replayed({ connection, now }: CapturedMessage): ReplayedConnection | undefined {
    const role = this.roles.get(connection.id);
    if (!role) return undefined;
    this.roles.delete(connection.id);
    const replayed = new ReplayedConnection(role.entry, connection, role.match, this);
    const { userinfo } = connection;
    this.connections.set(connection.id, replayed);
    this.script(now, () => {
      this.playing.set(replayed.meshAddress.address, replayed);
      replayed.open(userinfo);
      this.opened.push(replayed);
    });
    return replayed;
  }

  private close(replayed: ReplayedConnection): void {
    replayed.match.study.throwIfFailed();
    replayed.close();
    this.playing.delete(replayed.meshAddress.address);
    this.connections.delete(replayed.entry.id);
    this.finished.set(replayed.entry.id, replayed.result);
  }
}
