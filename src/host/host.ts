import { randomBytes } from 'node:crypto';
import { GameFiles } from '../bsp';
import { type Endpoint, type Room, scopeOf } from '../mesh';
import { isConnectionless } from '../q3proto';
import { Counters, type SidecarEvent, type View } from '../sidecar/types';
import { formatEndpoint, type HostAndPort, isWildcard } from './address';
import { directGuid } from './guid';
import { anywhere, outgoingIPv6, reachableAt } from './own-addresses';
import { PeerSockets } from './peer-sockets';
import { lineForPlayer, Seat } from './socket-driver';
import { StrandedGames } from './stranded';
import { StunWatch } from './stun';
import { addressTowards, anyLocal, Udp } from './udp';

/** Besides the game, server browsers and rcon tools may ask through us, each from a port of its own. */
const MAX_SEATS = 16;
/** By then the server has dropped a silent game. */
const ABANDONED_AFTER_MS = 300_000;
/** A peer that has gone quiet raises the question several times a second. */
const LOOK_AROUND_AFTER_MS = 1000;
const RECONNECT = "This connection ended when q3mesh last stopped. In the game's console, type: /reconnect";
const WITHOUT_STUN =
  'If you are behind a router, you can mesh only with players who have an open port or share IPv6 with you. ' +
  'The others are shown through the server.';

export interface HostOptions {
  readonly server: Endpoint;
  readonly listen: Endpoint;
  /** Where to bind for peers: by default anywhere, and `false` for no mesh. */
  readonly mesh?: Endpoint | false;
  readonly advertise?: Endpoint;
  /** Asked for our public address, unless there is one to advertise. */
  readonly stun?: HostAndPort;
  readonly room?: Room;
  /** Where to look for maps and the qkey. */
  readonly roots: readonly string[];
  readonly view?: View;
  readonly maxPackets?: number;
  readonly maxUpload?: number;
  readonly offload?: boolean;
}

export interface LogDetails {
  /** Stable, for programs. */
  readonly code: SidecarEvent['code'] | 'map' | 'stun' | 'socket' | 'route' | 'reconnect';
  readonly stack?: string;
}

export interface HostObserver {
  log(level: SidecarEvent['level'], message: string, details?: LogDetails): void;
  /** Each datagram to or from the server or a peer. */
  datagram?(payload: Buffer, from: Endpoint, to: Endpoint): void;
}

/** The thin shell around the core: the socket that the game connects to, the one for peers, and a seat for each game. */
export class Host {
  /** Of datagrams that belong to no seat. */
  readonly counters = new Counters();
  /** By the game's address. */
  readonly seats = new Map<string, Seat>();
  private readonly stun: StunWatch | undefined;
  /** One for all seats and maps, as it remembers what each pk3 holds. */
  private readonly files: GameFiles;
  private readonly stranded = new StrandedGames();
  private publicAddress: Endpoint | undefined;
  private closed = false;
  private nextLook: NodeJS.Timeout | undefined;

  private constructor(
    private readonly options: HostOptions,
    private readonly observer: HostObserver,
    private readonly game: Udp,
    private readonly mesh: PeerSockets | undefined,
    private localAddress: string,
    private sourceIPv6: string | undefined,
  ) {
    this.files = new GameFiles(options.roots);
    game.onDatagram = (datagram, from) => this.fromGame(datagram, from);
    game.onError = (code) => this.counters.drop('game', code);
    if (!mesh) return;
    mesh.onDatagram = (datagram, from) => this.fromPeer(datagram, from);
    mesh.onError = (code) => this.counters.drop('mesh', code);
    if (!options.stun || options.advertise) return;
    this.stun = new StunWatch(options.stun, mesh, {
      mapped: (address) => this.notePublicAddress(address),
      failed: (cause) => observer.log('warn', `${cause} ${WITHOUT_STUN}`, { code: 'stun' }),
    });
  }

  /** Rejects with the cause if a socket cannot be opened. */
  static async open(options: HostOptions, observer: HostObserver): Promise<Host> {
    const localAddress = (await addressTowards(options.server)) ?? anyLocal(options.server).address;
    const sourceIPv6 = await outgoingIPv6();
    const game = await new Udp(options.listen).bind('for the game');
    try {
      const at = options.mesh ?? anywhere();
      const mesh = at ? await PeerSockets.open(at) : undefined;
      return new Host(options, observer, game, mesh, localAddress, sourceIPv6);
    } catch (error) {
      game.close();
      throw error;
    }
  }

  /** What the player types after `/connect`. */
  get gameAddress(): Endpoint {
    const { address } = this.options.listen;
    return { address: isWildcard(address) ? '127.0.0.1' : address, port: this.game.port };
  }

  /** Says goodbye to the server and the peers. */
  close(): void {
    this.closed = true;
    clearTimeout(this.nextLook);
    for (const seat of this.seats.values()) seat.close();
    this.game.close();
    this.stun?.close();
    this.mesh?.close();
  }

  private fromGame(datagram: Buffer, from: Endpoint): void {
    const seat = this.seats.get(formatEndpoint(from));
    if (isConnectionless(datagram)) {
      const taker = seat ?? this.seat(from);
      if (taker) taker.fromGame(datagram);
      else this.counters.drop('game', 'stranger');
      // Between matches nobody would have noticed a new network.
      if (!taker?.sidecar.connected) this.suspectNewNetwork();
      return;
    }
    if (seat?.fromGame(datagram) || this.followGame(datagram, from, seat) || seat?.sidecar.isOurs(datagram)) return;
    if (!seat) this.counters.drop('game', 'stranger');
    if (!seat?.sidecar.connected) this.tellStranded(from);
  }

  /** As a server does it, by address and qport, but only once the datagram has proved to be that game's next. */
  private followGame(datagram: Buffer, from: Endpoint, displaced: Seat | undefined): boolean {
    for (const [key, seat] of this.seats) {
      const { sidecar, game } = seat;
      if (seat === displaced || game.address !== from.address || !sidecar.connected) continue;
      if (!sidecar.isOurs(datagram) || !seat.fromGame(datagram)) continue;
      displaced?.close();
      this.seats.delete(key);
      this.seats.set(formatEndpoint(from), seat);
      seat.game = from;
      this.observer.log('info', `The game has moved to port ${from.port}.`, { code: 'route' });
      return true;
    }
    return false;
  }

  private tellStranded(game: Endpoint): void {
    const turn = this.stranded.heard(game, performance.now());
    if (turn === 'tell') this.observer.log('warn', RECONNECT, { code: 'reconnect' });
    if (turn) this.game.send(lineForPlayer(RECONNECT), game);
  }

  private fromPeer(datagram: Buffer, from: Endpoint): void {
    if (this.stun?.receive(datagram, from)) return;
    let refusal: string | undefined = 'not-in-a-match';
    for (const seat of this.seats.values()) {
      if (refusal !== undefined && seat.sidecar.connected) refusal = seat.fromPeer(datagram, from);
    }
    if (refusal !== undefined) this.counters.drop('mesh', refusal);
    else this.observer.datagram?.(datagram, from, this.meshEndpoint(from));
  }

  private seat(game: Endpoint): Seat | undefined {
    if (!this.makeRoom()) return undefined;
    const { server, listen, room, roots, view, maxPackets, maxUpload, offload } = this.options;
    const { mesh, observer } = this;
    const seat = new Seat(game, {
      options: {
        server,
        view,
        maxPackets,
        maxUpload,
        offload,
        mesh: mesh !== undefined,
        meshAddresses: this.meshAddresses(),
        room,
        random: randomBytes,
        directGuid: (guid) => directGuid(guid, reachableAt({ ...listen, port: this.game.port }), server, roots),
      },
      files: this.files,
      observer,
      localAddress: this.localAddress,
      toGame: (datagram, to) => this.game.send(datagram, to),
      suspectMapping: () => {
        this.stun?.recheck();
        this.suspectNewNetwork();
      },
      toPeer: (datagram, to, hops) => {
        mesh?.send(datagram, to, hops);
        observer.datagram?.(datagram, this.meshEndpoint(to), to);
      },
    });
    this.seats.set(formatEndpoint(game), seat);
    return seat;
  }

  /** The token takes the first of each kind. */
  private meshAddresses(): Endpoint[] {
    const { options, publicAddress, localAddress, sourceIPv6 } = this;
    if (options.advertise) return [options.advertise];
    const own = this.mesh?.addresses(sourceIPv6 ? [localAddress, sourceIPv6] : [localAddress]) ?? [];
    // Nobody else would call a loopback address, and tokens share the server's configstrings.
    const local = scopeOf(options.server.address) === 'loopback';
    const useful = own.filter(({ address }) => local || scopeOf(address) !== 'loopback');
    return publicAddress ? [publicAddress, ...useful] : useful;
  }

  private notePublicAddress(address: Endpoint): void {
    this.observer.log(
      'info',
      `Your public address ${this.publicAddress ? 'is now' : 'is'} ${formatEndpoint(address)}.`,
      { code: 'stun' },
    );
    this.publicAddress = address;
    this.announceAddresses();
  }

  /** The machine may have moved to another network, or from one interface to another. */
  private suspectNewNetwork(): void {
    this.nextLook ??= setTimeout(() => void this.lookAround(), LOOK_AROUND_AFTER_MS).unref();
  }

  private async lookAround(): Promise<void> {
    const [local, sourceIPv6] = await Promise.all([addressTowards(this.options.server), outgoingIPv6()]);
    this.nextLook = undefined;
    if (!local || (local === this.localAddress && sourceIPv6 === this.sourceIPv6)) return;
    this.localAddress = local;
    this.sourceIPv6 = sourceIPv6;
    this.announceAddresses();
  }

  private announceAddresses(): void {
    if (this.closed) return;
    const addresses = this.meshAddresses();
    for (const seat of this.seats.values()) seat.setMeshAddresses(addresses);
  }

  /** A match is never ended to make room. */
  private makeRoom(): boolean {
    if (this.seats.size < MAX_SEATS) return true;
    const [spare] = [...this.seats]
      .filter(([, seat]) => !seat.sidecar.connected || performance.now() - seat.lastHeard > ABANDONED_AFTER_MS)
      .sort(([, a], [, b]) => a.lastHeard - b.lastHeard);
    if (!spare) return false;
    this.seats.delete(spare[0]);
    spare[1].close();
    return true;
  }

  private meshEndpoint(peer: Endpoint): Endpoint {
    const sameFamily = peer.address.includes(':') === this.localAddress.includes(':');
    return { address: sameFamily ? this.localAddress : anyLocal(peer).address, port: this.mesh!.portTowards(peer) };
  }
}
