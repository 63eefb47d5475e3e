// A real client that goes from server to server behind one sidecar, and finds a peer on each.

import { readdirSync, readlinkSync } from 'node:fs';
import { ARENA_NAME, buildArena } from '../../arena';
import { formatEndpoint, Random } from '../../common';
import { LivePlayer } from '../../player';
import {
  askMaster,
  type Client,
  type Lab,
  Master,
  type Server,
  type ServerOptions,
  type SidecarProcess,
} from '../engines';
import { homeOf } from '../engines/client';
import { writeInto } from '../engines/launch';
import { HOST } from '../engines/workspace';

const FILES = { [`maps/${ARENA_NAME}.bsp`]: buildArena() };

export interface Stop {
  readonly server: Server;
  /** What the master lists: the server, 25 ms away. */
  readonly address: string;
  /** The name of the peer who waits there. */
  readonly peer: string;
}

export interface Change {
  /** From the typed line until the player is in the game, */
  readonly enteredMs: number;
  /** and from then until the peer is meshed. */
  readonly meshedMs: number;
}

export class Tour {
  private constructor(
    readonly stops: readonly Stop[],
    readonly master: Master,
    public sidecar: SidecarProcess,
    readonly client: Client,
    private readonly peers: readonly LivePlayer[],
  ) {}

  /** The client takes its game from the first server. Call `close` before the lab ends. */
  static async start(lab: Lab, servers: readonly ServerOptions[], engine?: Client['engine']): Promise<Tour> {
    const delays = lab.delays();
    const peers: LivePlayer[] = [];
    const stops = await Promise.all(
      servers.map(async (options, n): Promise<Stop> => {
        const cvars = { sv_hostname: `^2stop ${n}`, sv_reconnectlimit: 0, ...options.cvars };
        const server = await lab.server({ map: ARENA_NAME, files: FILES, ...options, cvars });
        const peer = `peer${n}`;
        writeInto(homeOf(lab, peer), `${server.gameFolder.split('/').at(-1)}/maps/${ARENA_NAME}.bsp`, buildArena());
        const { port } = await lab.sidecar({ name: peer, server });
        peers.push(
          new LivePlayer(
            { address: HOST, port },
            { name: peer, random: new Random(peer), fps: 20, framing: server.framing },
          ),
        );
        return { server, address: (await delays.route(server.port, { delayMs: 25 })).address, peer };
      }),
    );
    const master = await Master.start(stops.map(({ address }) => address));
    const sidecar = await lab.browsingSidecar({ name: 'alice', master, args: ['--status', `${HOST}:0`] });
    const [{ server }] = stops;
    const client = await lab.client({
      name: 'alice',
      server,
      engine,
      via: sidecar,
      join: false,
      files: FILES,
      cvars: { sv_master4: sidecar.address },
    });
    return new Tour(stops, master, sidecar, client, peers);
  }

  get openSockets(): number {
    const folder = `/proc/${this.sidecar.pid}/fd`;
    return readdirSync(folder).filter((name) => readlinkSync(`${folder}/${name}`).startsWith('socket:')).length;
  }

  /** Has the game ask for its list of servers, as its menu does, and gives their number. */
  async refresh(): Promise<number> {
    return Number((await this.client.ask('globalservers 4 71 empty full', /(\d+) servers parsed/))[1]);
  }

  /** In the order of the stops. The game's console cannot show its list, so this asks its master as the game did. */
  async aliases(): Promise<string[]> {
    return (await askMaster(this.sidecar.address)).map(formatEndpoint);
  }

  /** Types a line that leads to that stop. */
  async go({ server, peer }: Stop, line: string): Promise<Change> {
    const since = { server: server.mark(), sidecar: this.sidecar.mark() };
    const start = performance.now();
    this.client.tell(line);
    await server.entered('alice', since.server);
    const enteredMs = performance.now() - start;
    await this.sidecar.meshedWith(peer, since.sidecar);
    return { enteredMs, meshedMs: performance.now() - start - enteredMs };
  }

  async close(): Promise<void> {
    this.master.close();
    await Promise.all(this.peers.map((peer) => peer.close()));
  }
}
