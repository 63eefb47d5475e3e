import { GameFiles } from '../bsp';
import type { Endpoint } from '../common';
import { type Choices, Counters, type Report } from '../sidecar';
import { Approach } from './approach';
import { Gateway } from './gateway';
import type { HostObserver, Traveller } from './observer';
import { anywhere } from './own-addresses';
import { PeerSockets } from './peer-sockets';
import { type AddressSettings, PublicAddress } from './public-address';
import type { HostResources, SidecarSettings } from './resources';
import type { SocketDriver } from './socket-driver';
import { Udp } from './udp';

export interface HostOptions extends SidecarSettings, AddressSettings {
  /** Where to bind for peers: by default anywhere, and `false` for no mesh. */
  readonly mesh?: Endpoint | false;
}

/** What lasts as long as the process: the sockets for peers, our public address, and the index of the game's files. */
export class Host {
  /** Of datagrams that belong to no sidecar. */
  readonly counters = new Counters();
  private gateways: Gateway[] = [];
  /** Of the gateways for which we have opened one. */
  private readonly ownSockets = new Map<Gateway, Udp>();
  private readonly resources: HostResources;
  private readonly publicAddress: PublicAddress | undefined;
  private choices: Partial<Choices> = {};

  private constructor(
    options: HostOptions,
    observer: HostObserver,
    private readonly peers: PeerSockets | undefined,
  ) {
    const announceAddresses = (): void => this.drivers.forEach((driver) => driver.announceAddresses());
    this.resources = {
      settings: options,
      observer,
      peers,
      files: new GameFiles(options.roots),
      counters: this.counters,
      publicAddress: () => this.publicAddress?.current,
      suspectMapping: () => this.publicAddress?.recheck(),
      announceAddresses,
      choices: () => this.choices,
      noteChoices: (choices) => (this.choices = { ...this.choices, ...choices }),
    };
    if (!peers) return;
    peers.onDatagram = (datagram, from) => this.fromPeer(datagram, from);
    peers.onError = (code) => this.counters.drop('mesh', code);
    this.publicAddress = new PublicAddress(peers, options, observer, announceAddresses);
  }

  /** Rejects with the cause if a socket cannot be opened. */
  static async open(options: HostOptions, observer: HostObserver): Promise<Host> {
    const at = options.mesh ?? anywhere();
    return new Host(options, observer, at ? await PeerSockets.open(at) : undefined);
  }

  /** One for each game, and for each server browser or rcon tool that asks through us. */
  get drivers(): SocketDriver[] {
    return this.gateways.flatMap((gateway) => gateway.drivers);
  }

  /** Some game is connected, or may still come back. */
  get hasGames(): boolean {
    return this.gateways.some(({ inUse }) => inUse);
  }

  /** The one whose game spoke last, a connected one first, or else the newest server. */
  get inUse(): { readonly server: Endpoint; readonly report?: Report; readonly game?: Traveller } | undefined {
    const now = performance.now();
    const used = this.drivers.flatMap((game) => {
      const report = game.sidecar.report(now);
      return report ? [{ server: game.approach.server, report, game }] : [];
    });
    used.sort((a, b) => Number(b.report.connected) - Number(a.report.connected) || b.game.lastHeard - a.game.lastHeard);
    return used.at(0) ?? this.gateways.at(-1);
  }

  /** Games that connect to `listen` reach `server`. Rejects with the cause if that port cannot be opened. */
  async serve(server: Endpoint, listen: Endpoint): Promise<Gateway> {
    const socket = await new Udp(listen).bind('for the game');
    const gateway = await this.serveOn(server, socket);
    socket.onDatagram = (datagram, from) => gateway.fromGame(datagram, from);
    this.ownSockets.set(gateway, socket);
    return gateway;
  }

  /** The same on a socket that stays the caller's, who hands its datagrams to the gateway. */
  async serveOn(server: Endpoint, socket: Udp): Promise<Gateway> {
    const gateway = new Gateway(await Approach.find(server, this.resources), socket, this.resources);
    this.gateways.push(gateway);
    return gateway;
  }

  /** Takes a game to another server. Resolves with the cause, as a clause, if it stays where it is. */
  async move(game: Traveller, server: Endpoint): Promise<string | undefined> {
    for (const gateway of this.gateways) {
      const driver = gateway.drivers.find((it) => it === game);
      if (driver) return gateway.move(driver, server);
    }
    return 'the game has moved on';
  }

  /** The player has answered, so `HostObserver.consentFor` may say something else. */
  reviewConsent(): void {
    for (const driver of this.drivers) driver.reviewConsent();
  }

  /** Asks STUN and the router, if playing on that server calls for it and they have not been asked yet. */
  findAddressFor(server: Endpoint): void {
    this.publicAddress?.findFor(server);
  }

  /** Says goodbye to that server and its peers, and frees its port. */
  release(gateway: Gateway): void {
    gateway.close();
    this.ownSockets.get(gateway)?.close();
    this.ownSockets.delete(gateway);
    this.gateways = this.gateways.filter((other) => other !== gateway);
  }

  /** Says goodbye to the servers and the peers at once, and resolves when the router has its port back. */
  async close(): Promise<void> {
    for (const gateway of this.gateways) gateway.close();
    for (const socket of this.ownSockets.values()) socket.close();
    this.peers?.close();
    await this.publicAddress?.close();
  }

  private fromPeer(datagram: Buffer, from: Endpoint): void {
    if (this.publicAddress?.receive(datagram, from)) return;
    let refusal: string | undefined = 'not-in-a-match';
    for (const driver of this.drivers) {
      if (refusal !== undefined && driver.sidecar.connected) refusal = driver.fromPeer(datagram, from);
    }
    if (refusal !== undefined) this.counters.drop('mesh', refusal);
  }
}
