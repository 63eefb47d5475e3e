import { type Datagram, Observer } from '../../capture';
import { Random, type Vec3 } from '../../common';
import { type Level, Recording, Recordings } from '../../lag';
import type { Frame, PlayerOptions, Script, ScriptedPlayer } from '../../player';
import { type Snapshot, Stat } from '../../q3proto';
import { Sidecar, type SidecarEvent } from '../../sidecar';
import { type Conditions, type DriverOptions, ProcessClock, VirtualDriver } from '../../virtual';
import type { GameMap } from '../../bsp';
import { type Lab, type Server, THROW } from '../engines';
import { DELAY_MS, type LiveNetwork, type LiveSocket, local } from './network';

export interface ScriptedClientOptions extends Pick<PlayerOptions, 'script' | 'fps' | 'userinfo' | 'maxPackets'> {
  /** Without this it is the plain game, at stock settings. */
  readonly sidecar?: DriverOptions;
  /** The game predicts its own movement, which costs more than all the rest. */
  readonly predicts?: boolean;
  /** No rules checker watches the sidecar, so that more players fit on one core. */
  readonly unchecked?: boolean;
  /** The recording keeps only the player's own movement. A crowd's entities would fill the heap. */
  readonly forgetsEntities?: boolean;
  /** In place of the usual conditions on the way to the server, and on that to peers. */
  readonly link?: Conditions;
  readonly peers?: Conditions;
}

/** A scripted player on a real server, with the sidecar's core or without. Times are `performance.now()`. */
export class ScriptedClient {
  readonly game: ScriptedPlayer;
  /** What the game received and sent. */
  readonly recording = new Recording();
  /** What the sidecar has reported. */
  readonly events: SidecarEvent[] = [];
  /** Broken rules and exceptions. */
  readonly problems: string[] = [];
  /** All that this machine and the server have sent each other. */
  readonly serverLeg: Datagram[] = [];
  readonly toServer: LiveSocket;
  /** Undefined in the plain game. */
  readonly toPeers: LiveSocket | undefined;
  onFrame: ((frame: Frame) => void) | undefined;
  onSnapshot: ((snapshot: Snapshot) => void) | undefined;
  private readonly driver: VirtualDriver | undefined;

  /** Starts to connect. */
  constructor(
    private readonly match: {
      readonly lab: Lab;
      readonly network: LiveNetwork;
      readonly server: Server;
      readonly map: GameMap;
    },
    readonly name: string,
    options: ScriptedClientOptions,
  ) {
    const { sidecar, predicts, unchecked, forgetsEntities, link, peers, script, fps, userinfo } = options;
    const { recording } = this;
    const { network, map } = match;
    const { loop } = network;
    const random = new Random(name);
    const server = local(match.server);
    const locally = (deliver: () => void): void => loop.at(loop.now + DELAY_MS.game, deliver);

    const us = (this.toServer = network.open({ delayMs: DELAY_MS.server, ...link }, (payload) => {
      this.serverLeg.push({ timeMs: loop.now, from: server, to: us, payload });
      if (this.driver) this.driver.fromServer(payload);
      else this.game.receive(payload, loop.now);
    }));
    const toServer = (payload: Buffer): void => {
      this.serverLeg.push({ timeMs: loop.now, from: us, to: server, payload });
      us.send(payload, server);
    };

    if (sidecar) {
      const mesh = network.open({ delayMs: DELAY_MS.peer, ...peers }, (d, from) => this.driver!.fromPeer(d, from));
      this.toPeers = mesh;
      this.driver = new VirtualDriver(
        {
          server,
          meshAddresses: [{ address: mesh.address, port: mesh.port }],
          random: (n) => random.bytes(n),
          core: unchecked ? (options) => new Sidecar(options) : undefined,
          ...sidecar,
        },
        {
          loop,
          clock: new ProcessClock(loop, random.between(0, 1e6), 0),
          findMap: () => map,
          toGame: (datagram) => locally(() => this.game.receive(datagram, loop.now)),
          toServer,
          toPeer: mesh.send,
          report: (event) => (event.code === 'fault' ? this.problems.push(event.message) : this.events.push(event)),
          problem: (text) => this.problems.push(text),
        },
      );
    }

    const { driver } = this;
    this.game = network.play(
      {
        name,
        script,
        fps,
        userinfo,
        random: random.fork('game'),
        framing: match.server.framing,
        maxPackets: driver ? 'every frame' : options.maxPackets,
        collision: () => (predicts ? map.collision : undefined),
      },
      {
        send: driver ? (datagram) => locally(() => driver.fromGame(datagram)) : toServer,
        frame: (frame) => this.onFrame?.(frame),
        gamestate: (gamestate, now) => recording.received({ gamestate }, now),
        snapshot: (snapshot, now) => {
          this.onSnapshot?.(snapshot);
          recording.received({ snapshot: forgetsEntities ? { ...snapshot, entities: [] } : snapshot }, now);
        },
        usercmds: (usercmds, now) => recording.sent({ usercmds }, now),
      },
    );
  }

  get slot(): number {
    return this.game.clientNum!;
  }

  get origin(): Vec3 {
    return this.game.frame!.ps.origin;
  }

  get core(): Sidecar | undefined {
    return this.driver?.core;
  }

  get meshedSlots(): number[] {
    return this.core?.peers().flatMap(({ slot, meshed }) => (meshed ? slot : [])) ?? [];
  }

  set script(script: Script) {
    this.game.script = script;
  }

  command(...commands: string[]): void {
    for (const text of commands) this.game.command(text);
  }

  /** Teleports the player so that it comes to rest near `origin`. Needs cheats. */
  async place([x, y, z]: Vec3, yaw: number): Promise<void> {
    const radians = (yaw * Math.PI) / 180;
    const start = [x - THROW * Math.cos(radians), y - THROW * Math.sin(radians), z + 2].map(Math.round);
    this.script = () => ({});
    this.command(`setviewpos ${start.join(' ')} ${yaw}`);
    await this.match.lab.until(`${this.name} to come to rest`, () => {
      const { origin, velocity, stats } = this.game.frame!.ps;
      const rests = velocity[0] === 0 && velocity[1] === 0 && stats[Stat.HEALTH] > 0;
      return rests && Math.hypot(origin[0] - x, origin[1] - y) < 40;
    });
  }

  /** The server's own snapshots, as they reached this machine. */
  fromServer(): Level {
    const [observer, recordings] = [new Observer(), new Recordings()];
    for (const datagram of this.serverLeg) recordings.see(observer.see(datagram));
    return recordings.filter(() => true)[0].levels[0];
  }
}

export const sidecarIf = (meshed: boolean): ScriptedClientOptions => (meshed ? { sidecar: {} } : {});
