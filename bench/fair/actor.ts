import { type Datagram, Observer } from '../../src/capture';
import { type Level, Recording, Recordings } from '../../src/lag';
import type { Frame, Script } from '../../src/player';
import { Random, type Vec3 } from '../../src/common';
import { ProcessClock, Timer } from '../../src/virtual';
import { Stat } from '../../src/q3proto';
import type { View } from '../../src/sidecar';
import { ScriptedPlayer, VirtualDriver, Sidecar } from './built';
import { DELAY_MS, HOST } from './network';
import type { Venue } from './venue';

export interface ActorOptions {
  /** The sidecar's view. Without one this is the plain game, at stock settings. */
  readonly view?: View;
  /** The game predicts its own movement, which costs more than all the rest. */
  readonly predicts?: boolean;
  /** No rules checker watches the sidecar, so that more players fit on one core. */
  readonly unchecked?: boolean;
}

/** `setviewpos` throws a player about this far forwards. */
const THROW = 110;

/** A scripted player on a real server, with the sidecar's core or without. Times are `performance.now()`. */
export class Actor {
  game!: InstanceType<typeof ScriptedPlayer>;
  /** What the game received and sent. */
  readonly recording = new Recording();
  /** What the sidecar has reported. */
  readonly log: string[] = [];
  /** Broken rules and exceptions. */
  readonly problems: string[] = [];
  onFrame: ((frame: Frame) => void) | undefined;
  private seat: InstanceType<typeof VirtualDriver> | undefined;
  private readonly serverLeg: Datagram[] = [];

  private constructor(
    private readonly venue: Venue,
    readonly name: string,
  ) {}

  static async join(venue: Venue, name: string, options: ActorOptions): Promise<Actor> {
    const actor = new Actor(venue, name);
    await actor.start(options);
    await venue.lab.until(`${name} to enter the game`, () => actor.game.frame);
    return actor;
  }

  get slot(): number {
    return this.game.clientNum!;
  }

  get origin(): Vec3 {
    return this.game.frame!.ps.origin;
  }

  set script(script: Script) {
    this.game.script = script;
  }

  command(...commands: string[]): void {
    for (const text of commands) this.game.command(text);
  }

  isMeshedWith(other: { readonly slot: number }): boolean {
    return this.seat?.core.peers().some(({ slot, meshed }) => meshed && slot === other.slot) ?? false;
  }

  /** Teleports the player so that it comes to rest near `origin`. Needs cheats. */
  async place([x, y, z]: Vec3, yaw: number): Promise<void> {
    const radians = (yaw * Math.PI) / 180;
    const start = [x - THROW * Math.cos(radians), y - THROW * Math.sin(radians), z + 2].map(Math.round);
    this.script = () => ({});
    this.command(`setviewpos ${start.join(' ')} ${yaw}`);
    await this.venue.lab.until(`${this.name} to come to rest`, () => {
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

  private async start({ view, predicts, unchecked }: ActorOptions): Promise<void> {
    const { name, venue, recording } = this;
    const { network, map } = venue;
    const { agenda } = network;
    const random = new Random(name);
    const server = { address: HOST, port: venue.server.port };
    const us = { address: HOST, port: 1 };
    const locally = (deliver: () => void): void => agenda.at(agenda.now + DELAY_MS.game, deliver);

    const uplink = await network.open(DELAY_MS.server, (payload) => {
      this.serverLeg.push({ timeMs: agenda.now, from: server, to: us, payload });
      if (this.seat) this.seat.fromServer(payload);
      else this.game.receive(payload, agenda.now);
    });
    const toServer = (payload: Buffer): void => {
      this.serverLeg.push({ timeMs: agenda.now, from: us, to: server, payload });
      uplink.send(payload, server.port);
    };

    if (view) {
      const mesh = await network.open(DELAY_MS.peer, (d, port) => this.seat?.fromPeer(d, { address: HOST, port }));
      this.seat = new VirtualDriver(
        {
          server,
          view,
          meshAddresses: [{ address: HOST, port: mesh.port }],
          random: (n) => random.bytes(n),
          core: unchecked ? (options) => new Sidecar(options) : undefined,
        },
        {
          loop: agenda,
          clock: new ProcessClock(agenda, random.between(0, 1e6), 0),
          findMap: () => map,
          toGame: (datagram) => locally(() => this.game.receive(datagram, agenda.now)),
          toServer,
          toPeer: (datagram, to) => mesh.send(datagram, to.port),
          report: ({ code, message }) => (code === 'fault' ? this.problems : this.log).push(message),
          problem: (text) => this.problems.push(text),
        },
      );
    }

    this.game = new ScriptedPlayer(
      {
        name,
        random: random.fork('game'),
        framing: venue.server.framing,
        maxPackets: view && 'every frame',
        collision: () => (predicts ? map.collision : undefined),
      },
      {
        send: (datagram) => (this.seat ? locally(() => this.seat!.fromGame(datagram)) : toServer(datagram)),
        frame: (frame) => this.onFrame?.(frame),
        gamestate: (gamestate, now) => recording.received({ gamestate }, now),
        snapshot: (snapshot, now) => recording.received({ snapshot }, now),
        usercmds: (usercmds, now) => recording.sent({ usercmds }, now),
      },
      agenda.now,
    );
    const frames = new Timer(agenda, () => {
      this.game.tick(agenda.now);
      frames.set(this.game.deadline);
    });
    frames.set(this.game.deadline);
  }
}
