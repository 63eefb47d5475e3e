import { randomBytes } from 'node:crypto';
import type { GameFiles } from '../bsp';
import { type Endpoint, formatEndpoint } from '../common';
import { scopeOf } from '../mesh';
import { isConnectionless } from '../q3proto';
import type { Counters, SidecarOptions } from '../sidecar';
import { isWildcard } from './address';
import { directGuid } from './guid';
import type { HostObserver } from './observer';
import { outgoingIPv6, reachableAt } from './own-addresses';
import type { PeerSockets } from './peer-sockets';
import { lineForPlayer, SocketDriver } from './socket-driver';
import { StrandedGames } from './stranded';
import { addressTowards, anyLocal, Udp } from './udp';

/** Besides the game, server browsers and rcon tools may ask through us, each from a port of its own. */
const MAX_DRIVERS = 16;
/** By then the server has dropped a silent game. */
export const ABANDONED_AFTER_MS = 300_000;
/** A peer that has gone quiet raises the question several times a second. */
const LOOK_AROUND_AFTER_MS = 1000;
const RECONNECT = "This connection ended when q3mesh last stopped. In the game's console, type: /reconnect";

/** The player's choices, which hold for every server. */
export interface SidecarSettings extends Pick<
  SidecarOptions,
  'room' | 'private' | 'view' | 'maxPackets' | 'maxUpload' | 'offload'
> {
  readonly advertise?: Endpoint;
  /** Where to look for maps and the qkey. */
  readonly roots: readonly string[];
}

/** What the host lends to each of its gateways. */
export interface HostResources {
  readonly settings: SidecarSettings;
  readonly observer: HostObserver;
  readonly peers: PeerSockets | undefined;
  readonly files: GameFiles;
  readonly counters: Counters;
  readonly publicAddress: () => Endpoint | undefined;
  readonly suspectMapping: () => void;
}

/** What lasts as long as one server: the port that games connect to in its place, and a driver for each of them. */
export class Gateway {
  /** By the game's address. */
  private readonly byGame = new Map<string, SocketDriver>();
  private readonly stranded = new StrandedGames();
  private closed = false;
  private nextLook: NodeJS.Timeout | undefined;

  private constructor(
    readonly server: Endpoint,
    private readonly socket: Udp,
    private readonly host: HostResources,
    /** Ours on the way to the server. */
    private localAddress: string,
    private sourceIPv6: string | undefined,
  ) {
    socket.onDatagram = (datagram, from) => this.fromGame(datagram, from);
    socket.onError = (code) => host.counters.drop('game', code);
  }

  static async open(server: Endpoint, listen: Endpoint, host: HostResources): Promise<Gateway> {
    const localAddress = (await addressTowards(server)) ?? anyLocal(server).address;
    const sourceIPv6 = await outgoingIPv6();
    return new Gateway(server, await new Udp(listen).bind('for the game'), host, localAddress, sourceIPv6);
  }

  /** What the player types after `/connect`. */
  get address(): Endpoint {
    const { at, port } = this.socket;
    return { address: isWildcard(at.address) ? '127.0.0.1' : at.address, port };
  }

  get drivers(): SocketDriver[] {
    return [...this.byGame.values()];
  }

  /** Tells each sidecar where peers can reach us now. */
  announceAddresses(): void {
    if (this.closed) return;
    const addresses = this.meshAddresses();
    for (const driver of this.byGame.values()) driver.setMeshAddresses(addresses);
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.nextLook);
    for (const driver of this.byGame.values()) driver.close();
    this.socket.close();
  }

  private fromGame(datagram: Buffer, from: Endpoint): void {
    const { counters } = this.host;
    const driver = this.byGame.get(formatEndpoint(from));
    if (isConnectionless(datagram)) {
      const taker = driver ?? this.addDriver(from);
      if (taker) taker.fromGame(datagram);
      else counters.drop('game', 'stranger');
      // Between matches nobody would have noticed a new network.
      if (!taker?.sidecar.connected) this.suspectNewNetwork();
      return;
    }
    if (driver?.fromGame(datagram) || this.followGame(datagram, from, driver) || driver?.sidecar.isOurs(datagram))
      return;
    if (!driver) counters.drop('game', 'stranger');
    if (!driver?.sidecar.connected) this.tellStranded(from);
  }

  /** As a server does it, by address and qport, but only once the datagram has proved to be that game's next. */
  private followGame(datagram: Buffer, from: Endpoint, displaced: SocketDriver | undefined): boolean {
    for (const [key, driver] of this.byGame) {
      const { sidecar, game } = driver;
      if (driver === displaced || game.address !== from.address || !sidecar.connected) continue;
      if (!sidecar.isOurs(datagram) || !driver.fromGame(datagram)) continue;
      displaced?.close();
      this.byGame.delete(key);
      this.byGame.set(formatEndpoint(from), driver);
      driver.followGame(from);
      return true;
    }
    return false;
  }

  private tellStranded(game: Endpoint): void {
    const turn = this.stranded.heard(game, performance.now());
    if (turn === 'tell') this.host.observer.log('warn', RECONNECT, { code: 'reconnect' });
    if (turn) this.socket.send(lineForPlayer(RECONNECT), game);
  }

  private addDriver(game: Endpoint): SocketDriver | undefined {
    if (!this.makeSpace()) return undefined;
    const { server, socket, localAddress } = this;
    const { settings, observer, peers, files, suspectMapping } = this.host;
    const options: SidecarOptions = {
      ...settings,
      server,
      mesh: peers !== undefined,
      meshAddresses: this.meshAddresses(),
      random: randomBytes,
      directGuid: (guid) => directGuid(guid, reachableAt({ ...socket.at, port: socket.port }), server, settings.roots),
    };
    const driver = new SocketDriver(game, options, {
      games: socket,
      peers,
      files,
      observer,
      localAddress,
      suspectMapping: () => {
        suspectMapping();
        this.suspectNewNetwork();
      },
    });
    this.byGame.set(formatEndpoint(game), driver);
    return driver;
  }

  /** A match is never ended for it. */
  private makeSpace(): boolean {
    if (this.byGame.size < MAX_DRIVERS) return true;
    const [spare] = this.drivers
      .filter(({ sidecar, lastHeard }) => !sidecar.connected || performance.now() - lastHeard > ABANDONED_AFTER_MS)
      .sort((a, b) => a.lastHeard - b.lastHeard);
    if (!spare) return false;
    this.byGame.delete(formatEndpoint(spare.game));
    spare.close();
    return true;
  }

  /** The token takes the first of each kind. */
  private meshAddresses(): Endpoint[] {
    const { host, localAddress, sourceIPv6 } = this;
    if (host.settings.advertise) return [host.settings.advertise];
    const own = host.peers?.addresses(sourceIPv6 ? [localAddress, sourceIPv6] : [localAddress]) ?? [];
    // Nobody else would call a loopback address, and tokens share the server's configstrings.
    const local = scopeOf(this.server.address) === 'loopback';
    const useful = own.filter(({ address }) => local || scopeOf(address) !== 'loopback');
    const publicAddress = host.publicAddress();
    return publicAddress ? [publicAddress, ...useful] : useful;
  }

  /** The machine may have moved to another network, or from one interface to another. */
  private suspectNewNetwork(): void {
    this.nextLook ??= setTimeout(() => void this.lookAround(), LOOK_AROUND_AFTER_MS).unref();
  }

  private async lookAround(): Promise<void> {
    const [local, sourceIPv6] = await Promise.all([addressTowards(this.server), outgoingIPv6()]);
    this.nextLook = undefined;
    if (!local || (local === this.localAddress && sourceIPv6 === this.sourceIPv6)) return;
    this.localAddress = local;
    this.sourceIPv6 = sourceIPv6;
    this.announceAddresses();
  }
}
