import { join } from 'node:path';
import type { Framing } from '../../q3proto/types';
import { Engine, type EngineName, type Files, type Game } from './engine';
import { type Cvars, ENDLESS_SERVER } from './launch';
import type { Mod } from './optional';
import type { Workspace } from './workspace';

export interface ServerOptions {
  /** Default `openarena`. */
  game?: Game;
  /** Default `ioquake3`. */
  engine?: EngineName;
  /** Runs on top of the game. */
  mod?: Mod;
  /** Default `legacy`. */
  framing?: Framing;
  /** Default `oa_bases3`. */
  map?: string;
  /** Default true: `devmap`, which `setviewpos` needs and which lets clients skip drawing. */
  cheats?: boolean;
  pure?: boolean;
  /** How many, or their names. */
  bots?: number | readonly string[];
  cvars?: Cvars;
  files?: Files;
  /** The address to listen at, in place of loopback. */
  bind?: string;
  /** To take the place of a server that was stopped. */
  port?: number;
}

const BOTS = ['Gargoyle', 'Grism', 'Kyonshi', 'Major', 'Merman', 'Sarge', 'Sergei', 'Grunt'];

/** A dedicated server that treats its clients as on the internet. */
export class Server extends Engine {
  static async start(workspace: Workspace, options: ServerOptions): Promise<Server> {
    const { map = 'oa_bases3', cheats = true, bots = 0 } = options;
    const server = new Server(workspace, {
      label: 'server',
      role: 'server',
      engine: options.engine ?? 'ioquake3',
      mod: options.mod,
      game: options.game ?? 'openarena',
      framing: options.framing ?? 'legacy',
      port: options.port ?? workspace.freePort(),
      home: join(workspace.folder, workspace.uniqueName('server-home')),
      startupCvars: { dedicated: 1, ...(options.bind && { net_ip: options.bind }) },
      cvars: {
        ...ENDLESS_SERVER,
        sv_pure: options.pure ? 1 : 0,
        sv_maxclients: 16,
        bot_enable: bots ? 1 : 0,
        ...options.cvars,
      },
      files: options.files ?? {},
      commands: [`${cheats ? 'devmap' : 'map'} ${map}`],
    });
    await server.waitFor('InitGame:');
    await server.script([]);
    await server.addBots(bots);
    return server;
  }

  /** Needs `bot_enable`, which is off on a server that starts without bots. */
  async addBots(bots: number | readonly string[]): Promise<void> {
    const names = typeof bots === 'number' ? Array.from({ length: bots }, (_, n) => BOTS[n % BOTS.length]) : bots;
    for (const name of names) await this.ask(`addbot ${name} 3`, 'ClientBegin:');
  }

  /** Waits until the named player enters the game, and gives the slot. */
  async entered(name: string, since = 0): Promise<number> {
    const pattern = new RegExp(`ClientUserinfoChanged: (\\d+) n\\\\${name}\\\\[^]*?ClientBegin: \\1\\n`);
    return Number((await this.waitFor(pattern, since))[1]);
  }
}
