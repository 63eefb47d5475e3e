import { loadMap, type MapRequest } from '../../bsp';
import type { Endpoint } from '../../mesh';
import { printable } from '../../q3proto';
import { Sidecar } from '../sidecar';
import type { SidecarOptions } from '../types';
import { Alarm } from './alarm';
import type { HostObserver } from './host';
import { anyLocal, Udp } from './udp';

export interface SeatParts {
  readonly options: SidecarOptions;
  readonly roots: readonly string[];
  readonly observer: HostObserver;
  readonly toGame: (datagram: Buffer) => void;
  readonly toPeer: (datagram: Buffer, to: Endpoint, hops?: number) => void;
  readonly suspectMapping: () => void;
  /** Our address on the way to the server. */
  readonly localAddress: string;
}

/** One game's sidecar core, with a socket to the server and a timer of its own. */
export class Seat {
  readonly sidecar: Sidecar;
  lastHeard = performance.now();
  private readonly upstream: Udp;
  private readonly alarm = new Alarm(() => this.act((now) => this.sidecar.tick(now)));
  private faulted = false;
  private wantedMap: MapRequest | undefined;

  constructor(private readonly parts: SeatParts) {
    const { options, observer, localAddress } = parts;
    const { server } = options;
    const upstream = new Udp(anyLocal(server));
    const local = (): Endpoint => ({ address: localAddress, port: upstream.port });
    this.upstream = upstream;
    this.sidecar = new Sidecar(options, {
      toClient: parts.toGame,
      toPeer: parts.toPeer,
      suspectMapping: parts.suspectMapping,
      toServer: (datagram) => {
        upstream.send(datagram, server);
        observer.datagram?.(datagram, local(), server);
      },
      needMap: (request) => void this.provideMap(request),
      report: ({ level, message, code, stack }) => observer.log(level, message, { code, stack }),
    });
    upstream.onError = (code) => this.sidecar.counters.drop('server', code);
    upstream.onDatagram = (datagram, from) => {
      if (from.port !== server.port || from.address !== server.address) {
        return this.sidecar.counters.drop('server', 'stranger');
      }
      observer.datagram?.(datagram, server, local());
      this.act((now) => this.sidecar.fromServer(datagram, now));
    };
    upstream.bind('to the server').catch((error: Error) => observer.log('error', error.message, { code: 'socket' }));
  }

  fromGame(datagram: Buffer): void {
    this.act((now) => {
      this.lastHeard = now;
      this.sidecar.fromClient(datagram, now);
    });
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
    const { observer, roots } = this.parts;
    this.wantedMap = request;
    const found = await loadMap(request, roots).catch((error: Error) => error);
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
