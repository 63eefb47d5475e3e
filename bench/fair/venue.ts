import type { GameMap } from '../../src/bsp';
import { ARENA_NAME, buildArena } from '../../src/arena';
import type { Vec3 } from '../../src/common';
import type {
  Client,
  ClientOptions,
  Cvars,
  Files,
  Lab,
  Relay,
  Route,
  Server,
  ServerOptions,
  Sidecar,
} from '../../src/lab/engines';
import { sleep, withLab } from '../../src/lab/engines';
import { Actor, type ActorOptions } from './actor';
import { loadMap, parseMap } from './built';
import { DELAY_MS, Network } from './network';

export type Game = NonNullable<ServerOptions['game']>;
export const GAMES: readonly Game[] = ['baseq3', 'openarena'];

export interface VenueOptions extends Pick<ServerOptions, 'game' | 'cvars' | 'bots' | 'cheats' | 'map'> {
  /** In place of the arena as it is built. */
  readonly arena?: Buffer;
}

/** The real game, and the real `q3mesh run` if it has one. */
export interface RealPlayer {
  readonly client: Client;
  readonly sidecar: Sidecar | undefined;
  /** This player's way to the server. */
  readonly route: Route;
}

const OPENARENA = '/usr/lib/openarena';
/** A sidecar learns the game's clock for this long before it inserts, and a game's own clock takes as long to settle. */
const SETTLE_MS = 3000;
/** Starting the engines takes up to this much. */
const MAX_LATE_SHARE = 0.05;

/** One real server, and the players who join it from 25 ms away. */
export class Venue {
  readonly actors: Actor[] = [];

  constructor(
    private readonly session: Session,
    readonly server: Server,
    readonly map: GameMap,
    private readonly files: Files,
  ) {}

  get lab(): Lab {
    return this.session.lab;
  }

  get network(): Network {
    return this.session.network;
  }

  async actor(name: string, options: ActorOptions = {}): Promise<Actor> {
    const actor = await Actor.join(this, name, options);
    this.actors.push(actor);
    return actor;
  }

  async realPlayer(
    name: string,
    meshed: boolean,
    cvars: Cvars = {},
    engine?: ClientOptions['engine'],
  ): Promise<RealPlayer> {
    const { lab, server, files } = this;
    const route = await this.session.relay.route(server.port, { delayMs: DELAY_MS.server });
    const args = ['--game-path', server.gameFolder];
    const sidecar = meshed ? await lab.sidecar({ name, server, via: route, args }) : undefined;
    return { route, sidecar, client: await lab.client({ name, server, via: sidecar ?? route, cvars, files, engine }) };
  }

  /** Waits until each of these is meshed with all the others. */
  async mesh(...players: readonly (Actor | Client)[]): Promise<void> {
    const actors = players.filter((player) => player instanceof Actor);
    await this.lab.until('the mesh to form', () =>
      actors.every((actor) => players.every((other) => other === actor || actor.isMeshedWith(other))),
    );
  }
}

/** Servers that run at the same time, so that a slow spell of the machine falls on all of them alike. */
export class Session {
  readonly network = new Network();
  private readonly venues: Venue[] = [];
  private startedRelay: Relay | undefined;

  constructor(readonly lab: Lab) {}

  /** Delays the real clients' packets. Scripted players delay their own. */
  get relay(): Relay {
    return (this.startedRelay ??= this.lab.relay());
  }

  async venue({ map, arena = buildArena(), cvars, ...options }: VenueOptions): Promise<Venue> {
    const files: Files = map ? {} : { [`maps/${ARENA_NAME}.bsp`]: arena };
    const [server, loaded] = await Promise.all([
      this.lab.server({ ...options, map: map ?? ARENA_NAME, files, cvars: { sv_floodProtect: 0, ...cvars } }),
      map ? stockMap(map) : parseMap(arena),
    ]);
    const venue = new Venue(this, server, loaded, files);
    this.venues.push(venue);
    return venue;
  }

  /** No figure counts if a scripted player was dropped, or its sidecar broke a rule. */
  check(): void {
    const problems = this.venues
      .flatMap(({ actors }) => actors)
      .flatMap(({ name, problems, game }) =>
        [...problems, ...(game.dropReason ? [`dropped: ${game.dropReason}`] : [])].map((text) => `${name}: ${text}`),
      );
    if (problems.length > 0) throw new Error(problems.slice(0, 5).join('\n'));
  }
}

async function stockMap(name: string): Promise<GameMap> {
  const request = { name, game: '', baseGame: 'baseoa', paks: [], referencedPaks: [], referencedPakNames: [] };
  return (await loadMap(request, [OPENARENA])).map;
}

/** Everything has stopped when this returns, so the figures can be worked out without holding up a player. */
export function inSession<T>(play: (session: Session) => Promise<T>): Promise<T> {
  return withLab(async (lab) => {
    const session = new Session(lab);
    try {
      const outcome = await play(session);
      session.check();
      const { lateShare } = session.network;
      if (lateShare > MAX_LATE_SHARE)
        console.error(`This machine is busy: the players ran late for ${Math.round(100 * lateShare)}% of the time.`);
      return outcome;
    } finally {
      session.network.close();
    }
  });
}

export interface Both<T> {
  readonly plain: T;
  readonly meshed: T;
}

/** The same steps without sidecars and with them, side by side. */
export async function bothWays<T>(steps: (meshed: boolean) => Promise<T>): Promise<Both<T>> {
  const [plain, meshed] = await Promise.all([steps(false), steps(true)]);
  return { plain, meshed };
}

export const viewIf = (meshed: boolean): ActorOptions => (meshed ? { view: 'balanced' } : {});

export const settle = (): Promise<void> => sleep(SETTLE_MS);

export const distance = (a: Vec3, b: Vec3): number => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
