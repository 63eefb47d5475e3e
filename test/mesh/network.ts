import { createHash } from 'node:crypto';
import type { Visibility } from '../../src/frontier';
import { type Endpoint, Random, sameEndpoint, type Vec3 } from '../../src/common';
import { Mesh, type PeerStatus, type Pose, type Room, type Sighting, type UploadLimit } from '../../src/mesh';
import { type Admission, Relay } from '../../src/relay';
import { type Conditions, EventLoop, Path, Timer } from '../../src/virtual';

export const SERVER: Endpoint = { address: '198.51.100.1', port: 27960 };
export const RELAY: Endpoint = { ...SERVER, port: 27990 };
export const CELL_WIDTH = 1000;
const CELLS = 12;

export function seededBytes(seed: string | number): (bytes: number) => Buffer {
  let counter = 0;
  return (bytes) => createHash('shake256', { outputLength: bytes }).update(`${seed} ${counter++}`).digest();
}

const cellAt = (point: Vec3) => Math.max(0, Math.min(CELLS - 1, Math.floor(point[0] / CELL_WIDTH)));
const sees = (a: number, b: number) => a < 0 || b < 0 || a >= CELLS || b >= CELLS || Math.abs(a - b) <= 1;

/** A winding corridor along x, in which each cell sees its two neighbours. */
export const corridor: Visibility = {
  clusterCount: CELLS,
  hasData: true,
  clusterAt: cellAt,
  sees,
  row: (cell) => Uint32Array.of(((7 << cell) >> 1) & ((1 << CELLS) - 1)),
  seesBox: (eye, mins, maxs) => sees(cellAt(eye), cellAt(mins)) || sees(cellAt(eye), cellAt(maxs)),
};
export const MAP = { visibility: corridor, hash: Buffer.alloc(32, 7) };

export interface Datagram {
  at: number;
  data: Buffer;
  from: Endpoint;
  to: Endpoint;
  hops?: number;
}

export interface JoinOptions {
  endpoint?: Endpoint;
  advertise?: Endpoint[];
  server?: Endpoint;
  room?: Room;
  private?: boolean;
  upload?: UploadLimit;
}

export class Player {
  readonly mesh: Mesh;
  readonly poses: { slot: number; pose: Pose; at: number }[] = [];
  readonly statuses: (PeerStatus & { at: number })[] = [];
  readonly drops: string[] = [];
  origin: Vec3 = [500, 0, 0];
  teleportBit = false;
  onSuspicion = () => {};
  private readonly timer: Timer;

  constructor(
    private readonly network: Network,
    readonly slot: number,
    public endpoint: Endpoint,
    private readonly options: JoinOptions & { seed: string },
  ) {
    this.mesh = new Mesh({
      server: options.server ?? SERVER,
      addresses: options.advertise ?? [endpoint],
      room: options.room,
      private: options.private,
      upload: options.upload,
      random: seededBytes(options.seed),
    });
    this.timer = new Timer(network, () => {
      this.do((mesh, now) => mesh.tick(now));
      if ((this.mesh.deadline ?? Infinity) <= network.now) throw new Error('the deadline does not advance');
    });
    options.upload?.advance(network.now);
    this.mesh.setMap(MAP, network.now);
    this.mesh.setRelayPort(network.relayPort, network.now);
  }

  /** Calls the mesh as a shell does: `tick` comes only at the deadline. */
  do<T>(action: (mesh: Mesh, now: number) => T): T {
    const { network } = this;
    this.options.upload?.advance(network.now);
    const result = action(this.mesh, network.now);
    for (let output = this.mesh.poll(); output; output = this.mesh.poll()) {
      if (output.kind === 'to-peer') network.send(output.datagram, this.endpoint, output.to, output.hops);
      else if (output.kind === 'pose') this.poses.push({ slot: output.slot, pose: output.pose, at: network.now });
      else if (output.kind === 'peer-changed') this.statuses.push({ ...output.status, at: network.now });
      else this.onSuspicion();
    }
    const deadline = this.mesh.deadline ?? Infinity;
    this.timer.set(deadline === Infinity ? undefined : Math.max(deadline, network.now) + 0.001);
    return result;
  }

  receive(data: Buffer, from: Endpoint): string | undefined {
    const reason = this.do((mesh, now) => mesh.receive(data, from, now));
    if (reason) this.drops.push(reason);
    return reason;
  }

  setRoster(tokens: Iterable<readonly [number, string]>): void {
    this.do((mesh, now) => mesh.setRoster(this.slot, new Map(tokens), now));
  }

  statusOf({ slot }: Player): PeerStatus | undefined {
    return this.mesh.peers().find((peer) => peer.slot === slot);
  }

  reasonFor(slot: number): string | undefined {
    return this.mesh.peers().find((peer) => peer.slot === slot)?.reason;
  }
}

export function poseAt(origin: Vec3, time: number, rest: Partial<Pose> = {}): Pose {
  const commandTime = Math.floor(time);
  const serverTime = commandTime - (commandTime % 50);
  return {
    ...{ commandTime, origin, velocity: [0, 0, 0], pitch: 0, yaw: 0, movementDir: 0 },
    ...{ teleportBit: false, mover: undefined, basis: { serverTime, commandTime: serverTime }, ...rest },
  };
}

/** Meshes joined in memory. Nothing here touches a socket. */
export class Network extends EventLoop {
  players: Player[] = [];
  readonly sent: Datagram[] = [];
  readonly spectators = new Set<number>();
  readonly path: Path;
  blocks: (datagram: Datagram) => boolean = () => false;
  /** Extra delay for one datagram. */
  holds: (datagram: Datagram) => number = () => 0;
  readonly random: Random;
  /** The one that the server names to those who join. */
  relayPort: number | undefined;
  /** Undefined while none runs. */
  relay: Relay | undefined;
  private readonly relayTimer = new Timer(this, () => this.atRelay((relay) => relay.tick(this.now)));
  private joined = 0;

  constructor(private readonly seed = 1) {
    super();
    this.random = new Random(seed);
    this.path = new Path({ delayMs: 10 }, this.random.fork('path'));
  }

  join(slot: number, options: JoinOptions = {}): Player {
    const endpoint = options.endpoint ?? { address: `203.0.113.${slot + 1}`, port: 27962 };
    const player = new Player(this, slot, endpoint, { ...options, seed: `${this.seed} ${this.joined++}` });
    this.players.push(player);
    return player;
  }

  startRelay(admission: Partial<Admission> = {}): Relay {
    this.relayPort = RELAY.port;
    this.relay = new Relay(seededBytes(`relay ${this.now}`));
    this.relay.setAdmission({ slots: 64, players: undefined, ...admission }, this.now);
    return this.relay;
  }

  toRelay(data: Buffer, from: Endpoint): void {
    this.atRelay((relay) => relay.receive(data, from, this.now));
  }

  atRelay(action: (relay: Relay) => void): void {
    const { relay } = this;
    if (!relay) return;
    action(relay);
    for (const { datagram, to } of relay.poll()) this.send(datagram, RELAY, to);
    this.relayTimer.set(relay.deadline && Math.max(relay.deadline, this.now) + 0.001);
  }

  /** The time until the condition holds, or Infinity. */
  until(condition: () => boolean, limitMs = 10_000): number {
    const start = this.now;
    while (!condition()) {
      if (this.now - start > limitMs) return Infinity;
      this.run(10);
    }
    return this.now - start;
  }

  /** As when a process is killed. */
  remove(player: Player): void {
    this.players = this.players.filter((other) => other !== player);
    player.setRoster([]);
  }

  get roster(): [number, string][] {
    return this.players.map(({ slot, mesh }) => [slot, mesh.token]);
  }

  announce(): void {
    for (const player of this.players) player.setRoster(this.roster);
  }

  send(data: Buffer, from: Endpoint, to: Endpoint, hops?: number): void {
    const datagram = { at: this.now, data, from, to, hops };
    this.sent.push(datagram);
    this.travel(datagram, () => {
      if (sameEndpoint(to, RELAY)) this.toRelay(data, from);
      this.players.find(({ endpoint }) => sameEndpoint(endpoint, to))?.receive(data, from);
    });
  }

  /** An opener dies on the way. */
  protected travel(datagram: Datagram, deliver: () => void): void {
    const arrival = this.path.arrival(this.now);
    if (arrival !== undefined && !datagram.hops && !this.blocks(datagram))
      this.at(arrival + this.holds(datagram), deliver);
  }

  sentTo(to: Endpoint, since = 0): Datagram[] {
    return this.sent.filter((datagram) => datagram.at >= since && sameEndpoint(datagram.to, to));
  }

  /** Every player publishes its origin at 125 fps, and a server shows 20 times a second who sees whom. */
  play(serverDelay = 0): void {
    this.every(8, () => {
      for (const player of this.players) {
        const { origin, teleportBit } = player;
        player.do((mesh, now) => mesh.publish(poseAt(origin, now, { teleportBit }), origin, now));
      }
    });
    this.every(50, () => {
      for (const player of this.players) {
        const { origin, teleportBit } = player;
        const players = this.players.filter((other) => this.shows(player, other)).map(sightingOf);
        const spectators = new Set(this.spectators);
        const view = { serverTime: this.now, origin, eye: origin, teleportBit, players, spectators };
        const spectating = spectators.has(player.slot);
        this.after(serverDelay, () => player.do((mesh, now) => mesh.observe({ ...view, spectating }, now)));
      }
    });
  }

  private shows(watcher: Player, other: Player): boolean {
    return other !== watcher && !this.spectators.has(other.slot) && sees(cellAt(watcher.origin), cellAt(other.origin));
  }
}

/** Disturbed, because these players move by jumps that no judge should weigh. */
function sightingOf({ slot, origin, teleportBit }: Player): Sighting {
  return { slot, origin, velocity: [0, 0, 0], commandTime: undefined, teleportBit, alive: true, disturbed: true };
}

export function linkedPair(seed = 1, conditions?: Conditions): { network: Network; a: Player; b: Player } {
  const network = new Network(seed);
  if (conditions) network.path.conditions = conditions;
  const [a, b] = [network.join(0), network.join(1)];
  network.announce();
  network.run(200);
  return { network, a, b };
}

export function meshed(a: Player, b: Player): boolean {
  return a.mesh.isMeshed(b.slot) && b.mesh.isMeshed(a.slot);
}
