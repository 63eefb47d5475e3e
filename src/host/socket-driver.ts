import type { MapRequest } from '../bsp';
import { BoundedMap, type Endpoint, formatEndpoint, isBug } from '../common';
import { printable } from '../q3proto';
import { loadCgame } from '../qvm/shell';
import {
  type GameCard,
  type GameLeg,
  lineForPlayer,
  type ModRequest,
  type Output,
  Sidecar,
  type SidecarOptions,
} from '../sidecar';
import { Alarm } from './alarm';
import type { Approach } from './approach';
import type { HostResources } from './resources';
import { cannotSend, RouteWatch } from './route-watch';
import { ServerAddress } from './server-address';
import { anyLocal, Udp } from './udp';

/** What a driver shares with others. */
export interface DriverResources extends HostResources {
  /** The socket that games connect to. */
  readonly games: Udp;
}

/** Runs one game's sidecar on real sockets, a real timer and real files. The socket to the server is its own. */
export class SocketDriver {
  readonly sidecar: Sidecar;
  lastHeard = performance.now();
  /** From `join` until `adopt`. */
  joining = false;
  private joined: ((failure: string | undefined) => void) | undefined;
  /** It stays, so that a recording shows one connection across a change of network. */
  private readonly localAddress: string;
  private readonly socket: Udp;
  private readonly server: ServerAddress;
  private readonly alarm = new Alarm(() => this.act((now) => this.sidecar.tick(now)));
  /** By message. A bug may strike with every packet. */
  private readonly loggedBugs = new BoundedMap<string, true>(16);
  private refusedToFollow = false;
  private wantedMap: MapRequest | undefined;
  private modLoad: AbortController | undefined;

  constructor(
    /** Where the game is. */
    public game: Endpoint,
    readonly approach: Approach,
    options: SidecarOptions,
    private readonly shared: DriverResources,
  ) {
    const { observer } = shared;
    const socket = new Udp(anyLocal(options.server), { broadcast: true });
    this.socket = socket;
    this.localAddress = approach.localAddress;
    this.server = new ServerAddress(options.server);
    this.sidecar = new Sidecar(options);
    this.watchRoute();
    socket.onDatagram = (datagram, from) => this.fromServer(datagram, from);
    socket.bind('to the server').catch((error: Error) => observer.log('error', error.message, { code: 'socket' }));
  }

  /** True if the datagram carried the connection on. */
  fromGame(datagram: Buffer): boolean {
    this.shared.observer.gameDatagram?.(datagram, this.game, this.localForGame);
    const carriedOn = this.act((now) => {
      this.lastHeard = now;
      return this.sidecar.fromGame(datagram, now);
    });
    return carriedOn === true;
  }

  /** Returns why the datagram was of no use, if it was not. */
  fromPeer(datagram: Buffer, from: Endpoint): string | undefined {
    const refusal = this.act((now) => this.sidecar.fromPeer(datagram, from, now));
    if (refusal === undefined) this.shared.observer.datagram?.(datagram, from, this.localTowards(from));
    return refusal;
  }

  followGame(to: Endpoint): void {
    this.game = to;
    this.shared.observer.log('info', `The game has moved to port ${to.port}.`, { code: 'route' });
  }

  announceAddresses(): void {
    this.act((now) => this.sidecar.setMeshAddresses(this.approach.meshAddresses, now));
  }

  /** The player's answer, or the server's address, has changed. */
  reviewConsent(): void {
    const consent = this.shared.observer.consentFor?.(this.approach.server, this.server.current);
    if (consent) this.act((now) => this.sidecar.choose({ consent }, now));
  }

  tellPlayer(text: string): void {
    this.shared.games.send(lineForPlayer(text), this.game);
  }

  /** Resolves with the cause, as a clause, if the server does not let that game in. */
  join(game: GameCard): Promise<string | undefined> {
    this.joining = true;
    return new Promise((resolve) => {
      this.joined = resolve;
      this.act((now) => this.sidecar.join(game, now));
    });
  }

  /** As `close`, but the game is kept waiting for another driver to `adopt` it. */
  release(): GameLeg {
    const leg = this.sidecar.release(performance.now());
    this.close();
    return leg;
  }

  adopt(game: GameLeg): void {
    this.joining = false;
    this.act((now) => this.sidecar.adopt(game, now));
  }

  /** The goodbyes are on their way when this returns. */
  close(): void {
    this.act((now) => this.sidecar.close(now));
    this.wantedMap = undefined;
    this.modLoad?.abort();
    this.alarm.set(undefined);
    this.socket.close();
  }

  private get local(): Endpoint {
    return { address: this.localAddress, port: this.socket.port };
  }

  private get localForGame(): Endpoint {
    return { address: this.game.address, port: this.shared.games.port };
  }

  private localTowards(peer: Endpoint): Endpoint {
    const { localAddress } = this;
    const { peers } = this.shared;
    const sameFamily = peer.address.includes(':') === localAddress.includes(':');
    return { address: sameFamily ? localAddress : anyLocal(peer).address, port: peers!.portTowards(peer) };
  }

  /** Our own addresses, or the one that a router gives us, may have changed. */
  private suspectMapping(): void {
    this.shared.suspectMapping();
    this.approach.suspectNewNetwork();
  }

  private watchRoute(): void {
    const { observer } = this.shared;
    const route = new RouteWatch({
      lost: (code) => {
        const cause = cannotSend(this.server.current, code);
        observer.log('warn', `${cause} Trying again for as long as the game does.`, { code: 'route' });
        if (!this.sidecar.connected) this.tellPlayer(cause);
      },
      back: () => {
        observer.log('info', 'Packets leave for the server again.', { code: 'route' });
        this.suspectMapping();
      },
    });
    this.socket.onSent = () => route.sent();
    this.socket.onError = (code) =>
      this.act((now) => {
        this.sidecar.sendFailed(code);
        route.failed(code, now);
      });
  }

  private fromServer(datagram: Buffer, from: Endpoint): void {
    const { observer } = this.shared;
    const sender = this.server.identify(datagram, from);
    if (sender === 'out-of-bounds' && !this.refusedToFollow) {
      this.refusedToFollow = true;
      const message = `The server answers from ${formatEndpoint(from)}, on a more private network than its own. If you trust that address, give it to q3mesh as the server.`;
      observer.log('warn', message, { code: 'route' });
    }
    if (sender === 'stranger' || sender === 'out-of-bounds') return this.sidecar.counters.drop('server', sender);
    if (sender === 'moved') {
      this.sidecar.setServer(from);
      this.reviewConsent();
      observer.log('info', `The server answers from ${formatEndpoint(from)}, so we play there.`, { code: 'route' });
    }
    observer.datagram?.(datagram, from, this.local);
    this.act((now) => this.sidecar.fromServer(datagram, now));
  }

  private act<T>(call: (now: number) => T): T | undefined {
    try {
      const result = call(performance.now());
      for (let output = this.sidecar.poll(); output; output = this.sidecar.poll()) this.carryOut(output);
      return result;
    } catch (error) {
      // To the game this is one lost packet.
      this.sidecar.counters.drop('game', 'fault');
      this.logBug('a packet', error);
      return undefined;
    } finally {
      this.alarm.set(this.sidecar.deadline);
    }
  }

  private logBug(cost: string, error: unknown): void {
    const message = `A bug in q3mesh cost ${cost}: ${printable(String(error))}`;
    if (!this.loggedBugs.has(message))
      this.shared.observer.log('error', message, { code: 'fault', stack: (error as Error).stack });
    this.loggedBugs.set(message, true);
  }

  private carryOut(output: Output): void {
    const { games, peers, observer } = this.shared;
    switch (output.kind) {
      case 'to-game':
        games.send(output.datagram, this.game);
        return observer.gameDatagram?.(output.datagram, this.localForGame, this.game);
      case 'to-server': {
        const to = this.server.destinationOf(output.datagram);
        this.socket.send(output.datagram, to);
        return observer.datagram?.(output.datagram, this.local, to);
      }
      case 'to-peer':
        peers?.send(output.datagram, output.to, output.hops);
        return observer.datagram?.(output.datagram, this.localTowards(output.to), output.to);
      case 'need-map':
        return void this.provideMap(output.request);
      case 'need-mod':
        return void this.provideMod(output.request);
      case 'suspect-mapping':
        return this.suspectMapping();
      case 'chosen':
        return this.shared.noteChoices(output.choices);
      case 'move':
        return observer.wantsToMove?.(this, output.address);
      case 'joined':
        return this.joined?.(output.failure);
      case 'event': {
        const { level, message, code, stack } = output.event;
        observer.log(level, message, { code, stack });
        if (code === 'connected') observer.connected?.(this.approach.server, this.server.current);
        if (code === 'disconnected') observer.disconnected?.();
        return;
      }
    }
  }

  private async provideMap(request: MapRequest): Promise<void> {
    const { observer, files } = this.shared;
    this.wantedMap = request;
    const found = await files.loadMap(request).catch((error: Error) => error);
    // Searches end in any order, and one that was overtaken says nothing about the map that is being played.
    if (request !== this.wantedMap) return;
    if (isBug(found)) this.logBug('the map', found);
    const loaded = 'map' in found ? found : undefined;
    if (!('map' in found)) {
      observer.log('warn', `No mesh on this map, the match goes on through the server. ${found.message}`, {
        code: 'map',
      });
    } else observer.log('info', `Loaded the map from ${found.source}`, { code: 'map' });
    this.act((now) => this.sidecar.mapLoaded(request, loaded?.map, now));
  }

  private async provideMod(request: ModRequest): Promise<void> {
    this.modLoad?.abort();
    const { signal } = (this.modLoad = new AbortController());
    const answer = await loadCgame(this.shared.files, request.server, request.joining, signal).catch((error: Error) => {
      if (isBug(error.cause ?? error)) this.logBug("the mod's code", error.cause ?? error);
      return { failure: error.message };
    });
    if (!signal.aborted) this.act((now) => this.sidecar.modLoaded(request, answer, now));
  }
}
