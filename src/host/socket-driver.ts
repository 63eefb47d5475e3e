import type { GameFiles, MapRequest } from '../bsp';
import type { Endpoint } from '../mesh';
import { printable, writeConnectionless } from '../q3proto';
import { Sidecar } from '../sidecar/sidecar';
import type { SidecarOptions } from '../sidecar/types';
import { formatEndpoint } from './address';
import { Alarm } from './alarm';
import type { HostObserver } from './host';
import { cannotSend, RouteWatch } from './route-watch';
import { ServerAddress } from './server-address';
import { anyLocal, Udp } from './udp';

export interface SeatParts {
  readonly options: SidecarOptions;
  readonly files: GameFiles;
  readonly observer: HostObserver;
  readonly toGame: (datagram: Buffer, game: Endpoint) => void;
  readonly toPeer: (datagram: Buffer, to: Endpoint, hops?: number) => void;
  /** Our own addresses, or the one that a router gives us, may have changed. */
  readonly suspectMapping: () => void;
  /** Our address on the way to the server. It stays, so that a recording shows one connection across a change. */
  readonly localAddress: string;
}

/** The game shows it in the corner of its picture, or under "Awaiting challenge". */
export const lineForPlayer = (text: string): Buffer => writeConnectionless(`print\n^3q3mesh: ${text}\n`);

/** One game's sidecar core, with a socket to the server and a timer of its own. */
export class Seat {
  readonly sidecar: Sidecar;
  lastHeard = performance.now();
  private readonly upstream: Udp;
  private readonly server: ServerAddress;
  private readonly alarm = new Alarm(() => this.act((now) => this.sidecar.tick(now)));
  private faulted = false;
  private refusedToFollow = false;
  private wantedMap: MapRequest | undefined;

  constructor(
    /** Where the game is. It changes with the game's port. */
    public game: Endpoint,
    private readonly parts: SeatParts,
  ) {
    const { options, observer } = parts;
    const upstream = new Udp(anyLocal(options.server), { broadcast: true });
    this.upstream = upstream;
    this.server = new ServerAddress(options.server);
    this.sidecar = new Sidecar(options, {
      toClient: (datagram) => parts.toGame(datagram, this.game),
      toPeer: parts.toPeer,
      suspectMapping: parts.suspectMapping,
      toServer: (datagram) => {
        const to = this.server.destinationOf(datagram);
        upstream.send(datagram, to);
        observer.datagram?.(datagram, this.local, to);
      },
      needMap: (request) => void this.provideMap(request),
      report: ({ level, message, code, stack }) => observer.log(level, message, { code, stack }),
    });
    this.watchRoute();
    upstream.onDatagram = (datagram, from) => this.fromUpstream(datagram, from);
    upstream.bind('to the server').catch((error: Error) => observer.log('error', error.message, { code: 'socket' }));
  }

  /** True if the datagram carried the connection on. */
  fromGame(datagram: Buffer): boolean {
    const carriedOn = this.act((now) => {
      this.lastHeard = now;
      return this.sidecar.fromClient(datagram, now);
    });
    return carriedOn === true;
  }

  /** Returns why the datagram was of no use, if it was not. */
  fromPeer(datagram: Buffer, from: Endpoint): string | undefined {
    return this.act((now) => this.sidecar.fromPeer(datagram, from, now));
  }

  setMeshAddresses(addresses: readonly Endpoint[]): void {
    this.act((now) => this.sidecar.setMeshAddresses(addresses, now));
  }

  /** The goodbyes are on their way when this returns. */
  close(): void {
    this.act((now) => this.sidecar.close(now));
    this.wantedMap = undefined;
    this.alarm.set(undefined);
    this.upstream.close();
  }

  private get local(): Endpoint {
    return { address: this.parts.localAddress, port: this.upstream.port };
  }

  private watchRoute(): void {
    const { observer, toGame, suspectMapping } = this.parts;
    const route = new RouteWatch({
      lost: (code) => {
        const cause = cannotSend(this.server.current, code);
        observer.log('warn', `${cause} Trying again for as long as the game does.`, { code: 'route' });
        if (!this.sidecar.connected) toGame(lineForPlayer(cause), this.game);
      },
      back: () => {
        observer.log('info', 'Packets leave for the server again.', { code: 'route' });
        suspectMapping();
      },
    });
    this.upstream.onSent = () => route.sent();
    this.upstream.onError = (code) =>
      this.act((now) => {
        this.sidecar.sendFailed(code);
        route.failed(code, now);
      });
  }

  private fromUpstream(datagram: Buffer, from: Endpoint): void {
    const { observer } = this.parts;
    const sender = this.server.identify(datagram, from);
    if (sender === 'out-of-bounds' && !this.refusedToFollow) {
      this.refusedToFollow = true;
      const message = `The server answers from ${formatEndpoint(from)}, on a more private network than its own. If you trust that address, give it to q3mesh as the server.`;
      observer.log('warn', message, { code: 'route' });
    }
    if (sender === 'stranger' || sender === 'out-of-bounds') return this.sidecar.counters.drop('server', sender);
    if (sender === 'moved') {
      this.sidecar.setServer(from);
      observer.log('info', `The server answers from ${formatEndpoint(from)}, so we play there.`, { code: 'route' });
    }
    observer.datagram?.(datagram, from, this.local);
    this.act((now) => this.sidecar.fromServer(datagram, now));
  }

  private act<T>(call: (now: number) => T): T | undefined {
    try {
      return call(performance.now());
    } catch (error) {
      // To the game this is one lost packet.
      this.sidecar.counters.drop('game', 'fault');
      if (!this.faulted) {
        const message = `A bug in q3mesh cost a packet: ${printable(String(error))}`;
        this.parts.observer.log('error', message, { code: 'fault', stack: (error as Error).stack });
      }
      this.faulted = true;
      return undefined;
    } finally {
      this.alarm.set(this.sidecar.deadline);
    }
  }

  private async provideMap(request: MapRequest): Promise<void> {
    const { observer, files } = this.parts;
    this.wantedMap = request;
    const found = await files.loadMap(request).catch((error: Error) => error);
    // Searches end in any order, and one that was overtaken says nothing about the map that is being played.
    if (request !== this.wantedMap) return;
    const loaded = 'map' in found ? found : undefined;
    if (!('map' in found)) {
      observer.log('warn', `No mesh on this map, the match goes on through the server. ${found.message}`, {
        code: 'map',
      });
    } else observer.log('info', `Loaded the map from ${found.source}`, { code: 'map' });
    this.act((now) => this.sidecar.mapLoaded(request, loaded?.map, now));
  }
}
