import { GameFiles } from '../bsp';
import type { Endpoint } from '../common';
import { Counters, type Sidecar } from '../sidecar';
import { Gateway, type SidecarSettings } from './gateway';
import type { HostObserver } from './observer';
import { anywhere } from './own-addresses';
import { PeerSockets } from './peer-sockets';
import { type AddressSettings, PublicAddress } from './public-address';
import type { SocketDriver } from './socket-driver';

export interface HostOptions extends SidecarSettings, AddressSettings {
  /** Where to bind for peers: by default anywhere, and `false` for no mesh. */
  readonly mesh?: Endpoint | false;
}

/** What lasts as long as the process: the sockets for peers, our public address, and the index of the game's files. */
export class Host {
  /** Of datagrams that belong to no sidecar. */
  readonly counters = new Counters();
  private gateways: Gateway[] = [];
  private readonly files: GameFiles;
  private readonly publicAddress: PublicAddress | undefined;

  private constructor(
    private readonly options: HostOptions,
    private readonly observer: HostObserver,
    private readonly peers: PeerSockets | undefined,
  ) {
    this.files = new GameFiles(options.roots);
    if (!peers) return;
    peers.onDatagram = (datagram, from) => this.fromPeer(datagram, from);
    peers.onError = (code) => this.counters.drop('mesh', code);
    this.publicAddress = new PublicAddress(peers, options, observer, () => {
      for (const gateway of this.gateways) gateway.announceAddresses();
    });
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

  /** The one whose game spoke last, or else the newest. A game that has crashed still counts as connected. */
  get inUse(): { readonly server: Endpoint; readonly sidecar?: Sidecar } | undefined {
    const playing = this.gateways.flatMap(({ server, drivers }) =>
      drivers.flatMap(({ sidecar, lastHeard }) => (sidecar.connected ? [{ server, sidecar, lastHeard }] : [])),
    );
    return playing.sort((a, b) => b.lastHeard - a.lastHeard).at(0) ?? this.gateways.at(-1);
  }

  /** Games that connect to `listen` reach `server`. Rejects with the cause if that port cannot be opened. */
  async serve(server: Endpoint, listen: Endpoint): Promise<Gateway> {
    const { options: settings, observer, peers, files, counters } = this;
    const gateway = await Gateway.open(server, listen, {
      settings,
      observer,
      peers,
      files,
      counters,
      publicAddress: () => this.publicAddress?.current,
      suspectMapping: () => this.publicAddress?.recheck(),
    });
    this.gateways.push(gateway);
    return gateway;
  }

  /** Asks STUN and the router, if playing on that server calls for it and they have not been asked yet. */
  findAddressFor(server: Endpoint): void {
    this.publicAddress?.findFor(server);
  }

  /** Says goodbye to that server and its peers, and frees its port. */
  release(gateway: Gateway): void {
    gateway.close();
    this.gateways = this.gateways.filter((other) => other !== gateway);
  }

  /** Says goodbye to the servers and the peers at once, and resolves when the router has its port back. */
  async close(): Promise<void> {
    for (const gateway of this.gateways) gateway.close();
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
