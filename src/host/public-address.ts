import { type Endpoint, formatEndpoint, sameEndpoint } from '../common';
import { scopeOf } from '../mesh';
import type { HostAndPort } from './address';
import type { HostObserver } from './observer';
import type { PeerSockets } from './peer-sockets';
import { type Lease, NO_MAPPING, type NoMapping, PortMap } from './port-map';
import { stunServerFor, StunWatch } from './stun';

const WITHOUT_STUN =
  'If you are behind a router, you can mesh only with players who have an open port or share IPv6 with you, ' +
  "or through the server's relay if it has one. The others are shown through the server.";

/** The player's choices. With an address to advertise, or none to show, nobody is asked. */
export interface AddressSettings {
  /** By default a well-known server is asked, for a public game server only. */
  readonly stun?: HostAndPort | false;
  /** By default the router is asked for a port, for a public game server only. */
  readonly portMap?: boolean;
  readonly advertise?: Endpoint;
  readonly private?: boolean;
}

export const mapsPortFor = (settings: AddressSettings, gameServer: Endpoint): boolean =>
  settings.portMap !== false && !settings.advertise && !settings.private && scopeOf(gameServer.address) === 'public';

/** Where the internet reaches our socket for peers: at a port that the router has lent us, or else as STUN sees it. */
export class PublicAddress {
  current: Endpoint | undefined;
  private stun: StunWatch | undefined;
  private portMap: PortMap | undefined;
  private seen: Endpoint | undefined;
  private lent: Endpoint | undefined;
  private closed = false;

  constructor(
    private readonly peers: PeerSockets,
    private readonly settings: AddressSettings,
    private readonly observer: HostObserver,
    private readonly changed: () => void,
  ) {}

  /** Starts whatever playing on that server calls for and is not running yet. Until then nobody is asked anything. */
  findFor(gameServer: Endpoint): void {
    const { peers, settings, observer } = this;
    if (this.closed || settings.advertise || settings.private) return;
    const stunServer = stunServerFor(settings.stun, gameServer);
    if (stunServer) {
      this.stun ??= new StunWatch(
        stunServer,
        { send: (datagram, to) => peers.sendFromNewest(datagram, to) },
        {
          mapped: (address) => this.noteSeen(address),
          failed: (cause) => observer.log('warn', this.lent ? cause : `${cause} ${WITHOUT_STUN}`, { code: 'stun' }),
          portSpoilt: (address) => this.leavePort(address),
        },
      );
    }
    if (this.portMap || !peers.ipv4 || !mapsPortFor(settings, gameServer)) return;
    this.portMap = new PortMap(peers.ipv4, gameServer, (outcome) => this.noteLent(outcome));
  }

  /** False if the datagram is not from the STUN server. */
  receive(datagram: Buffer, from: Endpoint): boolean {
    return this.stun?.receive(datagram, from) ?? false;
  }

  /** A peer has gone quiet. */
  recheck(): void {
    this.stun?.recheck();
    this.portMap?.recheck();
  }

  /** Stops at once, and resolves when the router has its port back. Never rejects. */
  async close(): Promise<void> {
    this.closed = true;
    this.stun?.close();
    await this.portMap?.close();
  }

  private noteSeen(address: Endpoint): void {
    const message = `Your public address ${this.seen ? 'is now' : 'is'} ${formatEndpoint(address)}.`;
    this.observer.log('info', message, { code: 'stun' });
    this.seen = address;
    this.choose();
  }

  private noteLent(outcome: Lease | NoMapping): void {
    const code = 'port-map';
    this.lent = typeof outcome === 'string' ? undefined : outcome.outside;
    if (typeof outcome !== 'string') {
      const what = `${formatEndpoint(outcome.outside)} for peers, by ${outcome.protocol}`;
      this.observer.log('info', `Your router has opened ${what}, until q3mesh ends. --no-port-map turns that off.`, {
        code,
      });
    } else if (outcome !== 'not-needed') this.observer.log('info', NO_MAPPING[outcome], { code });
    this.choose();
  }

  /** Where STUN sees another IPv4 address than the router has, the router's is out of date or not the way out. */
  private choose(): void {
    const { lent, seen } = this;
    const best = lent && (!seen || seen.address === lent.address || seen.address.includes(':')) ? lent : seen;
    if (best ? sameEndpoint(best, this.current) : !this.current) return;
    this.current = best;
    this.changed();
  }

  /** A port that is open to all cannot be spoilt. One that the player chose, and the router keeps, is probably open. */
  private async leavePort({ port }: Endpoint): Promise<void> {
    if (!this.lent && port !== this.peers.chosenPort) await this.peers.openSparePort();
  }
}
