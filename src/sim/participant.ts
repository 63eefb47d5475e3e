import type { GameMap } from '../bsp';
import type { Sidecar, SidecarEvent } from '../sidecar';
import { Recording } from '../lag';
import {
  type Conditions,
  type DriverOptions,
  type EventLoop,
  ProcessClock,
  Route,
  Timer,
  VirtualDriver,
} from '../virtual';
import { type PlayerOptions, type PlayerOutput, ScriptedPlayer } from '../player';
import type { Endpoint, Random } from '../common';
import type { Place } from './game/fixtures';
import type { Server } from './server/server';

const GAME_PORT = 27960;
const MESH_PORT = 27962;
const MAX_USERCMD_AGE_MS = 500;
const LOOPBACK: Conditions = { delayMs: 0.1 };

export interface ParticipantOptions extends Omit<PlayerOptions, 'random' | 'framing' | 'collision'> {
  /** Each way between this machine and the server. Default: 25 ms. */
  readonly link?: Conditions;
  /** `false`: this one plays plainly in any run. */
  readonly sidecar?: DriverOptions | false;
  /** Where the player spawns. */
  readonly start?: Place;
  /** How much faster this machine's clock runs than the server's, in millionths. */
  readonly driftPpm?: number;
  /** The game predicts its own movement, as a real one does. Off by default: it costs more than all the rest. */
  readonly predicts?: boolean;
  /** Keeps a `recording`, which grows with the run. */
  readonly records?: boolean;
}

/** What a participant needs of the simulation. */
export interface ParticipantWiring {
  readonly loop: EventLoop;
  readonly server: Server;
  readonly serverEndpoint: Endpoint;
  readonly sidecars: boolean;
  readonly findMap: (name: string) => GameMap | undefined;
  readonly toPeer: (datagram: Buffer, to: Endpoint) => void;
  readonly problem: (text: string) => void;
}

/** One player's machine: a game, and perhaps a sidecar. */
export class Participant {
  readonly name: string;
  readonly endpoint: Endpoint;
  readonly meshEndpoint: Endpoint;
  /** `up` and `down` join this machine and the server. The other two are loopback, and idle in a plain run. */
  readonly routes: Readonly<Record<'up' | 'down' | 'toSidecar' | 'toGame', Route>>;
  /** What the sidecar has reported, and the commands that the game has executed. Times are the simulation's. */
  readonly events: (SidecarEvent & { readonly at: number })[] = [];
  readonly commands: string[] = [];
  /** For `measureLag`. */
  readonly recording = new Recording();
  /** Set any of these to watch the game. */
  readonly on: Omit<PlayerOutput, 'send'> = {};
  game!: ScriptedPlayer;

  private readonly gameClock: ProcessClock;
  private readonly sidecarClock: ProcessClock;
  private readonly frameTimer: Timer;
  private driver: VirtualDriver | undefined;
  private starts = { game: 0, sidecar: 0 };
  private asleepUntil = 0;

  constructor(
    private readonly options: ParticipantOptions,
    address: string,
    private readonly random: Random,
    private readonly world: ParticipantWiring,
  ) {
    const { loop, server } = world;
    const { name, link = { delayMs: 25 }, driftPpm = 0, start } = options;
    this.name = name;
    this.endpoint = { address, port: GAME_PORT };
    this.meshEndpoint = { address, port: MESH_PORT };
    if (start) server.starts.set(name, start);
    this.gameClock = new ProcessClock(loop, random.between(0, 1e6), driftPpm);
    this.sidecarClock = new ProcessClock(loop, random.between(0, 1e6), driftPpm);
    this.frameTimer = new Timer(loop, () => this.runFrame());

    const route = (label: string, conditions: Conditions, deliver: (datagram: Buffer) => void): Route =>
      new Route(loop, conditions, random.fork(label), deliver);
    this.routes = {
      up: route('up', link, (datagram) => server.receive(datagram, this.endpoint)),
      down: route('down', link, (datagram) => this.fromServer(datagram)),
      toSidecar: route('toSidecar', LOOPBACK, (datagram) => this.driver?.fromGame(datagram)),
      toGame: route('toGame', LOOPBACK, (datagram) => this.game.receive(datagram, this.gameClock.now)),
    };
    this.startSidecar();
    this.restartGame();
  }

  /** Undefined in a plain run. */
  get sidecar(): Sidecar | undefined {
    return this.driver?.core;
  }

  /** The game draws, and the server runs its usercmds. */
  get playing(): boolean {
    const { level } = this.world.server;
    const avatar = this.game.status === 'active' ? level.avatars[this.game.clientNum!] : undefined;
    return avatar !== undefined && Math.abs(avatar.usercmd.serverTime - level.time) < MAX_USERCMD_AGE_MS;
  }

  isMeshedWith(other: Participant): boolean {
    return this.sidecar?.peers().some(({ slot, meshed }) => meshed && slot === other.game.clientNum) ?? false;
  }

  changeLink(conditions: Conditions): void {
    this.routes.up.change(conditions);
    this.routes.down.change(conditions);
  }

  /** The game neither reads nor draws nor sends for this long. */
  stall(ms: number): void {
    this.game.stall(ms, this.gameClock.now);
  }

  /** Nothing runs or arrives. The sidecar's monotonic clock stands still meanwhile on some systems. */
  sleep(ms: number, sidecarClock: 'runs' | 'stops'): void {
    this.asleepUntil = this.world.loop.now + ms;
    this.stall(ms);
    this.driver?.sleepUntil(this.asleepUntil);
    if (sidecarClock === 'stops') this.sidecarClock.setBack(ms);
  }

  disconnect(): void {
    this.game.disconnect(this.gameClock.now);
  }

  /** The same game connects anew from the same port and qport, and says no goodbye. */
  reconnect(): void {
    const { options, world, gameClock } = this;
    const { loop } = world;
    const out: PlayerOutput = {
      ...this.hooks(),
      send: (datagram) => (this.driver ? this.routes.toSidecar : this.routes.up).send(datagram),
    };
    const settings: PlayerOptions = {
      ...options,
      script: this.game?.script ?? options.script,
      maxPackets: options.maxPackets ?? (this.driver ? 'every frame' : undefined),
      random: this.random.fork(`game ${this.starts.game}`),
      framing: world.server.options.framing,
      collision: options.predicts ? (name) => world.findMap(name)?.collision : undefined,
    };
    this.game = new ScriptedPlayer(settings, out, gameClock.now);
    this.frameTimer.set(Math.max(loop.now, this.asleepUntil));
  }

  /** A new process of the game, with a qport of its own. The old one says no goodbye. */
  restartGame(): void {
    this.starts.game++;
    this.reconnect();
  }

  /** In place of any earlier one, with new keys. The game has to connect anew. */
  startSidecar(): void {
    const { options, world, routes } = this;
    if (!world.sidecars || options.sidecar === false) return;
    this.driver?.kill();
    const keys = this.random.fork(`sidecar ${++this.starts.sidecar}`);
    const random = (count: number): Buffer => keys.bytes(count);
    this.driver = new VirtualDriver(
      { meshAddresses: [this.meshEndpoint], ...options.sidecar, server: world.serverEndpoint, random },
      {
        ...world,
        clock: this.sidecarClock,
        toGame: (datagram) => routes.toGame.send(datagram),
        toServer: (datagram) => routes.up.send(datagram),
        report: (event) => {
          this.events.push({ ...event, at: world.loop.now });
          if (event.code === 'fault') world.problem(event.message);
        },
      },
    );
  }

  /** With `close` it says its goodbyes, and the rules checker reports whatever it still owed. */
  stopSidecar(how: 'close' | 'kill'): void {
    this.driver?.[how]();
  }

  fromPeer(datagram: Buffer, from: Endpoint): void {
    if (this.world.loop.now >= this.asleepUntil) this.driver?.fromPeer(datagram, from);
  }

  private fromServer(datagram: Buffer): void {
    if (this.world.loop.now < this.asleepUntil) return;
    if (this.driver) this.driver.fromServer(datagram);
    else this.game.receive(datagram, this.gameClock.now);
  }

  private runFrame(): void {
    const { game, gameClock } = this;
    game.tick(gameClock.now);
    this.frameTimer.set(game.deadline === undefined ? undefined : gameClock.when(game.deadline));
  }

  private hooks(): Omit<PlayerOutput, 'send'> {
    const { on } = this;
    const { loop } = this.world;
    const recording = this.options.records ? this.recording : undefined;
    return {
      frame: (frame) => on.frame?.(frame),
      downloaded: (file) => on.downloaded?.(file),
      command: (text) => {
        this.commands.push(text);
        on.command?.(text);
      },
      gamestate: (gamestate) => {
        recording?.received({ gamestate }, loop.now);
        on.gamestate?.(gamestate, loop.now);
      },
      snapshot: (snapshot) => {
        recording?.received({ snapshot }, loop.now);
        on.snapshot?.(snapshot, loop.now);
      },
      usercmds: (usercmds) => {
        recording?.sent({ usercmds }, loop.now);
        on.usercmds?.(usercmds, loop.now);
      },
    };
  }
}
