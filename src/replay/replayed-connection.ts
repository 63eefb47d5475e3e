import type { MapRequest } from '../bsp';
import type { ObservedConnection } from '../capture';
import { type ServerMessage, writeConnectionless } from '../q3proto';
import type { SidecarEvent, View } from '../sidecar';
import { Recording } from '../lag';
import { type Endpoint, Random } from '../common';
import { CheckedSidecar, type Violation } from '../rules';
import type { IndexEntry } from './connection-index';
import { type GamePacket, StandInClient } from './stand-in-client';
import { StandInServer } from './stand-in-server';
import type { Userinfos } from './tokens';
import type { ConnectionResult } from './types';
import { Unbundler } from './unbundler';

/** The sidecars are told of a private network, on which they will call each other. */
const SERVER = { address: '10.255.255.254', port: 27960 };
const MESH_PORT = 27962;
const VIOLATIONS_KEPT = 5;
/** A deadline that stays in the past must not stop the clock. */
const SHORTEST_TICK_MS = 0.1;

/** What a connection needs of the replay around it. */
export interface ReplayWiring {
  readonly now: number;
  readonly view: View | undefined;
  toPeer(datagram: Buffer, from: Endpoint, to: Endpoint): void;
  record(datagram: Buffer, from: Endpoint, to: Endpoint): void;
  needMap(replayed: ReplayedConnection, request: MapRequest): void;
  report(replayed: ReplayedConnection, event: SidecarEvent): void;
}

/** One recorded connection: a real sidecar between two stand-ins. Datagrams pass among the three in no time. */
export class ReplayedConnection {
  readonly meshAddress: Endpoint;
  readonly sidecar: CheckedSidecar;
  readonly unbundler = new Unbundler();
  /** The connection as it was captured. */
  readonly plain = new Recording();
  /** How many recorded messages are still to be read. */
  unread: number;
  /** Both are infinite until they have come. */
  openedAt = Infinity;
  closedAt = Infinity;
  private readonly client: StandInClient;
  private readonly server: StandInServer;
  private readonly challenge: number;
  private readonly firstViolations: Violation[] = [];
  private violations = 0;
  private lastTick = -Infinity;

  constructor(
    readonly entry: IndexEntry,
    private readonly recorded: ObservedConnection,
    /** Shared by all who are in one match. */
    readonly userinfos: Userinfos,
    private readonly around: ReplayWiring,
  ) {
    const random = new Random(`seat ${entry.id}`);
    const keys = { framing: recorded.framing, challenge: random.int(2 ** 31), qport: random.int(2 ** 16) };
    const host = entry.id + 1;
    this.meshAddress = { address: `10.${(host >> 16) & 255}.${(host >> 8) & 255}.${host & 255}`, port: MESH_PORT };
    this.unread = entry.messages;
    this.challenge = keys.challenge;
    this.client = new StandInClient(keys);
    this.server = new StandInServer(keys, userinfos);
    this.sidecar = new CheckedSidecar(
      {
        server: SERVER,
        meshAddresses: [this.meshAddress],
        random: (count) => random.bytes(count),
        view: around.view,
        recordedServer: true,
      },
      (violation) => {
        if (this.violations++ < VIOLATIONS_KEPT) this.firstViolations.push(violation);
      },
    );
  }

  /** The connection as its game would have had it behind the sidecar. */
  get meshed(): Recording {
    return this.client.recording;
  }

  get deadline(): number {
    return Math.max(this.sidecar.deadline ?? Infinity, this.lastTick + SHORTEST_TICK_MS);
  }

  get result(): ConnectionResult {
    const { entry, violations, firstViolations } = this;
    const seconds = (Math.min(this.closedAt, this.around.now) - this.openedAt) / 1000;
    const { counters } = this.sidecar;
    return { clientNum: entry.gamestate?.clientNum, name: entry.name, seconds, counters, violations, firstViolations };
  }

  open(userinfo: string): void {
    this.openedAt = this.around.now;
    this.fromGame(this.client.connect(userinfo));
    this.act((sidecar, now) => sidecar.fromServer(writeConnectionless(`connectResponse ${this.challenge}`), now));
    // A sidecar hears the server only once the game has shown it the framing.
    this.playGame({ serverId: 0, usercmds: [], commands: [], voice: [] });
  }

  playGame(packet: GamePacket): void {
    for (const datagram of this.client.play(packet, this.around.now)) this.fromGame(datagram);
  }

  playServer(sequence: number, message: ServerMessage): void {
    for (const datagram of this.server.play(sequence, message))
      this.act((sidecar, now) => sidecar.fromServer(datagram, now));
  }

  tick(): void {
    this.lastTick = this.around.now;
    this.act((sidecar, now) => sidecar.tick(now));
  }

  close(): void {
    this.closedAt = this.around.now;
    this.act((sidecar, now) => sidecar.close(now));
    this.server.leave();
  }

  act(call: (sidecar: CheckedSidecar, now: number) => void): void {
    const { sidecar, around, recorded } = this;
    call(sidecar, around.now);
    for (let output = sidecar.poll(); output; output = sidecar.poll()) {
      if (output.kind === 'to-game') {
        around.record(output.datagram, recorded.server, recorded.client);
        this.client.receive(output.datagram, around.now);
      } else if (output.kind === 'to-server') this.server.receive(output.datagram);
      else if (output.kind === 'to-peer') around.toPeer(output.datagram, this.meshAddress, output.to);
      else if (output.kind === 'need-map') around.needMap(this, output.request);
      else if (output.kind === 'event') around.report(this, output.event);
    }
  }

  private fromGame(datagram: Buffer): void {
    this.around.record(datagram, this.recorded.client, this.recorded.server);
    this.act((sidecar, now) => sidecar.fromGame(datagram, now));
  }
}
