import { randomBytes } from 'node:crypto';
import type { Endpoint } from '../../mesh';
import { isConnectionless } from '../../q3proto';
import { Counters, type SidecarEvent, type View } from '../types';
import { formatEndpoint, isWildcard } from './address';
import { directGuid } from './guid';
import { anywhere, reachableAt } from './own-addresses';
import { Seat } from './seat';
import { addressTowards, anyLocal, Udp } from './udp';

/** Besides the game, server browsers and rcon tools may ask through us, each from a port of its own. */
const MAX_SEATS = 16;
/** By then the server has dropped a silent game. */
const ABANDONED_AFTER_MS = 300_000;

export interface HostOptions {
  readonly server: Endpoint;
  readonly listen: Endpoint;
  /** Where to bind for peers: by default anywhere, and `false` for no mesh. */
  readonly mesh?: Endpoint | false;
  readonly advertise?: Endpoint;
  /** Where to look for maps and the qkey. */
  readonly roots: readonly string[];
  readonly view?: View;
  readonly maxPackets?: number;
}

export interface HostObserver {
  log(level: SidecarEvent['level'], message: string): void;
  /** Each datagram to or from the server or a peer. */
  datagram?(payload: Buffer, from: Endpoint, to: Endpoint): void;
}

/** The thin shell around the core: the socket that the game connects to, the one for peers, and a seat for each game. */
export class Host {
  /** Of datagrams that belong to no seat. */
  readonly counters = new Counters();
  /** By the game's address. */
  readonly seats = new Map<string, Seat>();

  private constructor(
    private readonly options: HostOptions,
    private readonly observer: HostObserver,
    private readonly game: Udp,
    private readonly mesh: { readonly socket: Udp; readonly at: Endpoint } | undefined,
    private readonly localAddress: string,
  ) {
    game.onDatagram = (datagram, from) => this.fromGame(datagram, from);
    game.onError = (code) => this.counters.drop('game', code);
    if (!mesh) return;
    mesh.socket.onDatagram = (datagram, from) => this.fromPeer(datagram, from);
    mesh.socket.onError = (code) => this.counters.drop('mesh', code);
  }

  /** Rejects with the cause if a socket cannot be opened. */
  static async open(options: HostOptions, observer: HostObserver): Promise<Host> {
    const localAddress = (await addressTowards(options.server)) ?? anyLocal(options.server).address;
    const game = await new Udp(options.listen).bind('for the game');
    try {
      const at = options.mesh ?? anywhere();
      const socket = at && (await new Udp(at).bind('for peers'));
      const mesh = socket ? { socket, at: { ...at, port: socket.port } } : undefined;
      return new Host(options, observer, game, mesh, localAddress);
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
    for (const seat of this.seats.values()) seat.close();
    this.game.close();
    this.mesh?.socket.close();
  }

  private fromGame(datagram: Buffer, from: Endpoint): void {
    const seat = this.seats.get(formatEndpoint(from)) ?? (isConnectionless(datagram) ? this.seat(from) : undefined);
    if (seat) seat.fromGame(datagram);
    else this.counters.drop('game', 'stranger');
  }

  private fromPeer(datagram: Buffer, from: Endpoint): void {
    let refusal: string | undefined = 'not-in-a-match';
    for (const seat of this.seats.values()) {
      if (refusal !== undefined && seat.sidecar.connected) refusal = seat.fromPeer(datagram, from);
    }
    if (refusal !== undefined) this.counters.drop('mesh', refusal);
    else this.observer.datagram?.(datagram, from, this.meshEndpoint(from));
  }

  private seat(game: Endpoint): Seat | undefined {
    if (!this.makeRoom()) return undefined;
    const { server, listen, advertise, roots, view, maxPackets } = this.options;
    const { mesh, observer, localAddress } = this;
    const seat = new Seat({
      options: {
        server,
        view,
        maxPackets,
        mesh: mesh !== undefined,
        meshAddresses: advertise ? [advertise] : mesh ? reachableAt(mesh.at, localAddress) : [],
        random: randomBytes,
        directGuid: (guid) => directGuid(guid, reachableAt({ ...listen, port: this.game.port }), server, roots),
      },
      roots,
      observer,
      localAddress,
      toGame: (datagram) => this.game.send(datagram, game),
      toPeer: (datagram, to) => {
        mesh?.socket.send(datagram, to);
        observer.datagram?.(datagram, this.meshEndpoint(to), to);
      },
    });
    this.seats.set(formatEndpoint(game), seat);
    return seat;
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
    return { address: sameFamily ? this.localAddress : anyLocal(peer).address, port: this.mesh!.at.port };
  }
}
