import { type GameMap, parseMap } from '../bsp';
import type { ServerMessage } from '../q3proto';
import { ARENA_NAME, buildArena } from '../arena';
import { type Conditions, EventLoop, Route } from '../virtual';
import { type Endpoint, Random } from '../common';
import { Participant, type ParticipantOptions } from './participant';
import type { ServerOptions } from './server/options';
import { type NamedMap, Server } from './server/server';

/** From the ranges set aside for documentation. The mesh takes them for public addresses. */
const SERVER: Endpoint = { address: '203.0.113.1', port: 27960 };
const addressOf = (index: number): string => `198.51.100.${index + 1}`;

const POLL_MS = 10;

let arena: GameMap | undefined;
export const arenaMap = (): NamedMap => ({ name: ARENA_NAME, map: (arena ??= parseMap(buildArena())) });

export interface SimulationOptions {
  readonly seed: number | string;
  /** `false` makes it the plain game. */
  readonly sidecars?: boolean;
  readonly server?: ServerOptions;
  /** The server starts on the first. Default: the arena. */
  readonly maps?: readonly NamedMap[];
  /** Each way between any two sidecars. Default: 3 ms. */
  readonly peers?: Conditions;
}

/** A server, its players and the network between them, in virtual time. Equal options give equal runs. */
export class Simulation {
  readonly server: Server;
  readonly players: Participant[] = [];
  /** For the scenario's own use. Nothing else draws from it. */
  readonly random: Random;
  readonly sidecars: boolean;
  /** Broken rules, and exceptions in sidecars. */
  readonly problems: string[] = [];
  /** Takes what a sidecar sends to the server's host from its socket for peers. */
  toRelay: ((datagram: Buffer, from: Participant, to: Endpoint) => void) | undefined;

  private readonly loop = new EventLoop();
  private readonly maps: readonly NamedMap[];
  private readonly byAddress = new Map<string, Participant>();
  private readonly meshRoutes = new Map<Participant, Map<Participant, Route>>();
  private readonly messages = new WeakMap<Buffer, ServerMessage>();

  constructor(readonly options: SimulationOptions) {
    const root = new Random(options.seed);
    this.random = root.fork('scenario');
    this.sidecars = options.sidecars ?? true;
    this.maps = options.maps ?? [arenaMap()];
    this.server = new Server(options.server ?? {}, this.maps[0], this.loop, root.fork('server'), (d, to, message) => {
      if (message) this.messages.set(d, message);
      this.byAddress.get(to.address)?.routes.down.send(d);
    });
  }

  /** Milliseconds since the start, by the server's clock. */
  get now(): number {
    return this.loop.now;
  }

  /** The player starts connecting at once. Names must differ. */
  join(options: ParticipantOptions): Participant {
    const { loop, server, sidecars } = this;
    const address = addressOf(this.players.length);
    const player: Participant = new Participant(options, address, this.random.fork(`player ${options.name}`), {
      loop,
      server,
      sidecars,
      serverEndpoint: SERVER,
      findMap: (name) => this.maps.find((named) => named.name === name)?.map,
      toPeer: (datagram, { address, port }) => {
        const peer = this.byAddress.get(address);
        if (peer?.meshEndpoint.port === port) this.route(player, peer).send(datagram);
        else if (address === SERVER.address) this.toRelay?.(datagram, player, { address, port });
      },
      problem: (text) => this.problems.push(`${Math.round(this.now)} ms, ${options.name}: ${text}`),
    });
    this.players.push(player);
    this.byAddress.set(address, player);
    this.meshRoutes.set(player, new Map());
    return player;
  }

  /** From one sidecar to another. */
  route(from: Participant, to: Participant): Route {
    const routes = this.meshRoutes.get(from)!;
    let route = routes.get(to);
    if (!route) {
      const random = this.random.fork(`route ${from.name} ${to.name}`);
      const deliver = (datagram: Buffer): void => to.fromPeer(datagram, from.meshEndpoint);
      routes.set(to, (route = new Route(this.loop, this.options.peers ?? { delayMs: 3 }, random, deliver)));
    }
    return route;
  }

  /** The message that one of the server's datagrams is part of, so that a hook can choose by content. */
  messageOf(datagram: Buffer): ServerMessage | undefined {
    return this.messages.get(datagram);
  }

  after(ms: number, action: () => void): void {
    this.loop.at(this.now + ms, action);
  }

  run(ms: number): void {
    this.loop.runUntil(this.now + ms);
  }

  /** Runs until the condition holds. Returns how long that took, or Infinity if `limitMs` was not enough. */
  until(condition: () => boolean, limitMs = 10_000): number {
    const start = this.now;
    while (!condition()) {
      if (this.now - start >= limitMs) return Infinity;
      this.run(POLL_MS);
    }
    return this.now - start;
  }

  /** Closes the sidecars, and throws if anything has gone wrong in one. */
  finish(): void {
    for (const player of this.players) player.stopSidecar('close');
    const { problems } = this;
    if (problems.length > 0) throw new Error(`${problems.length} problems:\n${problems.slice(0, 5).join('\n')}`);
  }
}

/** Runs a scenario to its finish. Whatever it throws names the seed. */
export function simulate<T>(options: SimulationOptions, scenario: (sim: Simulation) => T): T {
  const sim = new Simulation(options);
  try {
    const outcome = scenario(sim);
    sim.finish();
    return outcome;
  } catch (error) {
    const run = `seed ${options.seed}, ${sim.sidecars ? 'with sidecars' : 'plain'}, at ${Math.round(sim.now)} ms`;
    throw new Error(`${run}: ${error instanceof Error ? error.message : String(error)}`, { cause: error });
  }
}

/** The same scenario without sidecars and with them. */
export function bothWays<T>(options: SimulationOptions, scenario: (sim: Simulation) => T): { plain: T; meshed: T } {
  return {
    plain: simulate({ ...options, sidecars: false }, scenario),
    meshed: simulate({ ...options, sidecars: true }, scenario),
  };
}
