import type { GameMap, MapRequest } from '../bsp';
import type { ObservedConnection } from '../capture';
import { type ServerMessage, writeConnectionless } from '../q3proto';
import { Counters, type SidecarEvent } from '../sidecar';
import { type Metered, Recording } from '../lag';
import { type Endpoint, Random } from '../common';
import { CheckedSidecar, type Violation } from '../rules';
import { type EventLoop, type InterestStudy, ProcessClock, SidecarStudy, VirtualDriver } from '../virtual';
import type { IndexEntry } from './connection-index';
import { type GamePacket, StandInClient } from './stand-in-client';
import { StandInServer } from './stand-in-server';
import type { Userinfos } from './tokens';
import type { ConnectionResult, ReplayOptions } from './types';
import { type TimedPacket, Unbundler } from './unbundler';

/** The sidecars are told of a private network, on which they will call each other. */
const SERVER = { address: '10.255.255.254', port: 27960 };
const MESH_PORT = 27962;
const VIOLATIONS_KEPT = 5;
/** A replay shows what the method gains, whatever a machine's timers do. */
const TIMER_MS = 0.1;

/** What a connection needs of the replay around it. */
export interface ReplayWiring {
  readonly loop: EventLoop;
  readonly options: ReplayOptions;
  toPeer(datagram: Buffer, from: Endpoint, to: Endpoint): void;
  record(datagram: Buffer, from: Endpoint, to: Endpoint): void;
  needMap(replayed: ReplayedConnection, request: MapRequest): void;
  report(replayed: ReplayedConnection, event: SidecarEvent): void;
}

/** What all who played together share. */
export interface Match {
  readonly userinfos: Userinfos;
  readonly study: InterestStudy;
}

/** One recorded connection: a real sidecar between two stand-ins. Datagrams pass among the three in no time. */
export class ReplayedConnection implements Metered {
  readonly meshAddress: Endpoint;
  /** The one that was last asked for, once it has been read. */
  map: GameMap | undefined;
  /** The connection as it was captured. */
  readonly plain = new Recording();
  /** How many recorded messages are still to be read. */
  unread: number;
  /** Both are infinite until they have come. */
  openedAt = Infinity;
  closedAt = Infinity;
  /** Undefined for one who plays without a sidecar. Its stand-ins then talk to each other. */
  private readonly driver: VirtualDriver | undefined;
  private readonly study: SidecarStudy;
  private readonly unbundler = new Unbundler();
  private readonly client: StandInClient;
  private readonly server: StandInServer;
  private readonly challenge: number;
  private readonly firstViolations: Violation[] = [];
  private violations = 0;
  /** In place of a sidecar's. */
  private readonly plainCounters = new Counters();

  constructor(
    readonly entry: IndexEntry,
    private readonly recorded: ObservedConnection,
    readonly match: Match,
    private readonly around: ReplayWiring,
  ) {
    const random = new Random(`seat ${entry.id}`);
    const keys = { framing: recorded.framing, challenge: random.int(2 ** 31), qport: random.int(2 ** 16) };
    const host = entry.id + 1;
    this.meshAddress = { address: `10.${(host >> 16) & 255}.${(host >> 8) & 255}.${host & 255}`, port: MESH_PORT };
    this.unread = entry.messages;
    this.challenge = keys.challenge;
    this.client = new StandInClient(keys);
    this.server = new StandInServer(keys, match.userinfos);
    this.study = new SidecarStudy(match.study);
    if (around.options.plain?.includes(entry.gamestate?.clientNum ?? -1)) return;

    const noteViolation = (violation: Violation): void => {
      if (this.violations++ < VIOLATIONS_KEPT) this.firstViolations.push(violation);
    };
    this.driver = new VirtualDriver(
      {
        server: SERVER,
        meshAddresses: [this.meshAddress],
        random: (count) => random.bytes(count),
        view: around.options.view,
        maxUpload: around.options.maxUpload,
        study: this.study,
        recordedServer: true,
        timerMs: TIMER_MS,
        core: (options) => new CheckedSidecar(options, noteViolation),
      },
      {
        loop: around.loop,
        clock: new ProcessClock(around.loop, 0, 0),
        needMap: (request) => around.needMap(this, request),
        findMap: () => this.map,
        toGame: (datagram) => this.toGame(datagram),
        toServer: (datagram) => this.server.receive(datagram),
        toPeer: (datagram, to) => around.toPeer(datagram, this.meshAddress, to),
        report: (event) => around.report(this, event),
        problem: (text) => {
          throw new Error(`In the replay of ${entry.name || 'a player'}, ${text}`);
        },
      },
    );
  }

  get id(): number {
    return this.entry.id;
  }

  /** As it was captured, and as its game would have had it in the replayed match. */
  get recordings(): Recording[] {
    return [this.plain, this.client.recording];
  }

  get result(): ConnectionResult {
    const { entry, driver, violations, firstViolations } = this;
    const counters = driver?.core.counters ?? this.plainCounters;
    return {
      clientNum: entry.gamestate?.clientNum,
      name: entry.name,
      seconds: (Math.min(this.closedAt, this.around.loop.now) - this.openedAt) / 1000,
      sidecar: driver !== undefined,
      counters,
      mesh: this.study.counts(counters),
      violations,
      firstViolations,
    };
  }

  open(userinfo: string): void {
    this.openedAt = this.around.loop.now;
    this.fromGame(this.client.connect(userinfo));
    this.fromServer(writeConnectionless(`connectResponse ${this.challenge}`));
    // A sidecar hears the server only once the game has shown it the framing.
    this.playGame({ serverId: 0, usercmds: [], commands: [], voice: [] });
  }

  /** What the game would have sent in place of this recorded packet. */
  packetsOf(packet: GamePacket, now: number): TimedPacket[] {
    return this.driver ? this.unbundler.split(packet, now) : [{ now, packet }];
  }

  playGame(packet: GamePacket): void {
    for (const datagram of this.client.play(packet, this.around.loop.now)) this.fromGame(datagram);
  }

  playServer(sequence: number, message: ServerMessage): void {
    for (const datagram of this.server.play(sequence, message)) this.fromServer(datagram);
    if (message.snapshot) this.plainCounters.realSnapshots++;
  }

  fromPeer(datagram: Buffer, from: Endpoint): void {
    this.driver?.fromPeer(datagram, from);
  }

  close(): void {
    this.closedAt = this.around.loop.now;
    this.driver?.close();
    this.server.leave();
  }

  private fromGame(datagram: Buffer): void {
    this.around.record(datagram, this.recorded.client, this.recorded.server);
    if (this.driver) this.driver.fromGame(datagram);
    else this.server.receive(datagram);
  }

  private fromServer(datagram: Buffer): void {
    if (this.driver) this.driver.fromServer(datagram);
    else this.toGame(datagram);
  }

  private toGame(datagram: Buffer): void {
    this.around.record(datagram, this.recorded.server, this.recorded.client);
    this.client.receive(datagram, this.around.loop.now);
  }
}
