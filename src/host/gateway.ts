import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Endpoint, formatEndpoint } from '../common';
import { isConnectionless, readConnectionless } from '../q3proto';
import { lineForPlayer, type SidecarOptions } from '../sidecar';
import { reachedAt } from './address';
import { Approach } from './approach';
import { directGuid } from './guid';
import { reachableAt } from './own-addresses';
import type { HostResources } from './resources';
import { SocketDriver } from './socket-driver';
import { StrandedGames } from './stranded';
import type { Udp } from './udp';

/** Besides the game, server browsers and rcon tools may ask through us, each from a port of its own. */
const MAX_DRIVERS = 16;
/** By then the server has dropped a silent game. */
const ABANDONED_AFTER_MS = 300_000;
/** A game that is connecting asks every 3 s. */
const RETRY_MS = 4000;
/** The game runs the old server's last commands in this time. After the new gamestate they would spoil that. */
const HANDOVER_MS = 200;
const RECONNECT = "This connection ended when q3mesh last stopped. In the game's console, type: /reconnect";

/** One of our ports, to which games connect in place of one server, and a driver for each of them. */
export class Gateway {
  /** By the game's address. One that has been moved leads to another server, until its game connects anew. */
  private readonly byGame = new Map<string, SocketDriver>();
  private readonly stranded = new StrandedGames();
  private closed = false;

  /** The caller hands the socket's datagrams to `fromGame`. */
  constructor(
    private readonly approach: Approach,
    private readonly socket: Udp,
    private readonly host: HostResources,
  ) {
    socket.onError = (code) => host.counters.drop('game', code);
  }

  get server(): Endpoint {
    return this.approach.server;
  }

  /** Some game may still come back: in a match until the server drops it, else for one retry. */
  get inUse(): boolean {
    const now = performance.now();
    return this.drivers.some(
      ({ sidecar, lastHeard }) => now - lastHeard < (sidecar.connected ? ABANDONED_AFTER_MS : RETRY_MS),
    );
  }

  /** What the player types after `/connect`. */
  get address(): Endpoint {
    const { at, port } = this.socket;
    return { address: reachedAt(at.address), port };
  }

  get drivers(): SocketDriver[] {
    return [...this.byGame.values()];
  }

  close(): void {
    this.closed = true;
    for (const driver of this.byGame.values()) driver.close();
  }

  /** Takes a driver's game to another server. Resolves with the cause, as a clause, if it stays where it is. */
  async move(from: SocketDriver, server: Endpoint): Promise<string | undefined> {
    const approach = await Approach.find(server, this.host);
    const { card } = from.sidecar;
    if (!card) return 'the game is not on a map yet';
    const next = this.makeDriver(from.game, approach);
    const failure =
      (await next.join(card)) ?? (this.closed || !from.sidecar.card ? 'the game has moved on' : undefined);
    if (failure !== undefined) {
      next.close();
      return failure;
    }
    const leg = from.release();
    next.game = from.game;
    this.byGame.set(formatEndpoint(from.game), next);
    await sleep(HANDOVER_MS);
    if (this.drivers.includes(next) && !this.closed) next.adopt(leg);
    return undefined;
  }

  fromGame(datagram: Buffer, from: Endpoint): void {
    const { counters } = this.host;
    const driver = this.byGame.get(formatEndpoint(from));
    if (isConnectionless(datagram)) {
      const returns =
        driver && driver.approach !== this.approach && readConnectionless(datagram).command === 'getchallenge';
      if (returns) this.remove(driver);
      const taker = driver && !returns ? driver : this.addDriver(from);
      if (taker) taker.fromGame(datagram);
      else counters.drop('game', 'stranger');
      // Between matches nobody would have noticed a new network.
      if (!taker?.sidecar.connected) this.approach.suspectNewNetwork();
      return;
    }
    if (driver?.fromGame(datagram) || this.followGame(datagram, from, driver) || driver?.sidecar.isOurs(datagram))
      return;
    if (!driver) counters.drop('game', 'stranger');
    if (!driver?.sidecar.connected && !driver?.joining) this.tellStranded(from);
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
    const driver = this.makeDriver(game, this.approach);
    this.byGame.set(formatEndpoint(game), driver);
    return driver;
  }

  private makeDriver(game: Endpoint, approach: Approach): SocketDriver {
    const { socket, host } = this;
    const { server, meshAddresses } = approach;
    const { settings } = host;
    const options: SidecarOptions = {
      ...settings,
      ...host.choices(),
      consent: host.observer.consentFor?.(server, server),
      server,
      mesh: host.peers !== undefined,
      meshAddresses,
      random: randomBytes,
      directGuid: (guid) => directGuid(guid, reachableAt(socket.bound), server, settings.roots),
    };
    return new SocketDriver(game, approach, options, { ...host, games: socket });
  }

  private remove(driver: SocketDriver): void {
    this.byGame.delete(formatEndpoint(driver.game));
    driver.close();
  }

  /** A match is never ended for it. */
  private makeSpace(): boolean {
    if (this.byGame.size < MAX_DRIVERS) return true;
    const [spare] = this.drivers
      .filter(({ sidecar, lastHeard }) => !sidecar.connected || performance.now() - lastHeard > ABANDONED_AFTER_MS)
      .sort((a, b) => a.lastHeard - b.lastHeard);
    if (spare) this.remove(spare);
    return spare !== undefined;
  }
}
