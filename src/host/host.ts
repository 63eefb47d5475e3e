import { GameFiles } from '../bsp';
import { type Endpoint, formatEndpoint } from '../common';
import { type Choices, Counters, type Report } from '../sidecar';
import type { HostAndPort } from './address';
import { Gateway, type SidecarSettings } from './gateway';
import type { HostObserver } from './observer';
import { anywhere } from './own-addresses';
import { PeerSockets } from './peer-sockets';
import type { SocketDriver } from './socket-driver';
import { StunWatch } from './stun';

const WITHOUT_STUN =
  'If you are behind a router, you can mesh only with players who have an open port or share IPv6 with you. ' +
  'The others are shown through the server.';

export interface HostOptions extends SidecarSettings {
  /** Where to bind for peers: by default anywhere, and `false` for no mesh. */
  readonly mesh?: Endpoint | false;
  /** Asked for our public address, unless there is one to advertise. */
  readonly stun?: HostAndPort;
}

/** What lasts as long as the process: the sockets for peers, our public address, and the index of the game's files. */
export class Host {
  /** Of datagrams that belong to no sidecar. */
  readonly counters = new Counters();
  private gateways: Gateway[] = [];
  private readonly stun: StunWatch | undefined;
  private readonly files: GameFiles;
  private publicAddress: Endpoint | undefined;
  private choices: Partial<Choices> = {};

  private constructor(
    private readonly options: HostOptions,
    private readonly observer: HostObserver,
    private readonly peers: PeerSockets | undefined,
  ) {
    this.files = new GameFiles(options.roots);
    if (!peers) return;
    peers.onDatagram = (datagram, from) => this.fromPeer(datagram, from);
    peers.onError = (code) => this.counters.drop('mesh', code);
    if (!options.stun || options.advertise) return;
    this.stun = new StunWatch(options.stun, peers, {
      mapped: (address) => this.notePublicAddress(address),
      failed: (cause) => observer.log('warn', `${cause} ${WITHOUT_STUN}`, { code: 'stun' }),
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

  /** The one whose game spoke last, a connected one first, or else the newest server. */
  get inUse(): { readonly server: Endpoint; readonly report?: Report } | undefined {
    const now = performance.now();
    const used = this.gateways.flatMap(({ server, drivers }) =>
      drivers.flatMap(({ sidecar, lastHeard }) => {
        const report = sidecar.report(now);
        return report ? [{ server, report, lastHeard }] : [];
      }),
    );
    used.sort((a, b) => Number(b.report.connected) - Number(a.report.connected) || b.lastHeard - a.lastHeard);
    return used.at(0) ?? this.gateways.at(-1);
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
      publicAddress: () => this.publicAddress,
      suspectMapping: () => this.stun?.recheck(),
      choices: () => this.choices,
      noteChoices: (choices) => (this.choices = { ...this.choices, ...choices }),
    });
    this.gateways.push(gateway);
    return gateway;
  }

  /** Says goodbye to that server and its peers, and frees its port. */
  release(gateway: Gateway): void {
    gateway.close();
    this.gateways = this.gateways.filter((other) => other !== gateway);
  }

  /** Says goodbye to the servers and the peers. */
  close(): void {
    for (const gateway of this.gateways) gateway.close();
    this.stun?.close();
    this.peers?.close();
  }

  private fromPeer(datagram: Buffer, from: Endpoint): void {
    if (this.stun?.receive(datagram, from)) return;
    let refusal: string | undefined = 'not-in-a-match';
    for (const driver of this.drivers) {
      if (refusal !== undefined && driver.sidecar.connected) refusal = driver.fromPeer(datagram, from);
    }
    if (refusal !== undefined) this.counters.drop('mesh', refusal);
  }

  private notePublicAddress(address: Endpoint): void {
    const message = `Your public address ${this.publicAddress ? 'is now' : 'is'} ${formatEndpoint(address)}.`;
    this.observer.log('info', message, { code: 'stun' });
    this.publicAddress = address;
    for (const gateway of this.gateways) gateway.announceAddresses();
  }
}
