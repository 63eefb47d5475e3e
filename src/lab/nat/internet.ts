import { join } from 'node:path';
import { ARENA_NAME, buildArena } from '../../arena';
import type { Lab, Program } from '../engines';
import { installationOf } from '../engines/engine';
import { PIPE, setArguments, typeIntoPipe, writeAutoexec, writeInto } from '../engines/launch';
import { DIST } from '../engines/workspace';
import { connect, Home, type Machine, type RouterOptions } from './home';
import { Namespace } from './namespace';

export const MESH_PORT = 27962;
export const GAME_SERVER = '198.51.100.1';
export const RELAY_PORT = 27990;
export const RCON_PASSWORD = 'hunter2//x';
export const CLI = [process.execPath, join(DIST, 'cli/main.js')];
export const STUN = { coturn: '198.51.100.2:3478', silent: '198.51.100.2:3480', nonsense: '198.51.100.2:3481' };

// A small map and few frames, as twenty players share the machine.
const ARENA = buildArena();
const SERVER_CVARS = {
  com_basegame: 'baseoa',
  com_protocol: 71,
  com_legacyprotocol: 71,
  dedicated: 1,
  net_enabled: 1,
  net_ip: GAME_SERVER,
  net_port: 27960,
  sv_fps: 10,
  sv_pure: 0,
  bot_enable: 0,
};
const COTURN_FLAGS = ['-n', '--stun-only', '--no-cli', '--no-tcp', '--no-tls', '--no-dtls', '--relay-threads=0', '-v'];
const SCRIPTED_GAME = `
  const { LivePlayer } = require('${DIST}/player');
  const { Random } = require('${DIST}/common');
  const options = { name: process.argv[1], random: new Random(process.pid), fps: 15 };
  let snapshots = 0;
  new LivePlayer({ address: '127.0.0.1', port: 27961 }, options, {
    snapshot: () => ++snapshots % 10 || console.log('playing'),
  });`;
const BABBLER = `
  const socket = require('node:dgram').createSocket('udp4', (request, from) =>
    socket.send(Buffer.concat([Buffer.of(1, 1, 0, 12), request.subarray(4), Buffer.alloc(12, 255)]), from.port, from.address));
  socket.bind(3481, '198.51.100.2', () => console.log('listening'));`;

export interface Player {
  readonly name: string;
  readonly machine: Machine;
  readonly sidecar: Program;
  /** Logs `playing` for each second of snapshots. */
  readonly game: Program;
}

/** A small server, for scripted games. */
async function startArena(namespace: Namespace): Promise<Program> {
  const { lab } = namespace;
  // The lab's folder is every program's home, so the sidecars find the map there too.
  const home = join(lab.folder, '.openarena');
  writeInto(join(home, 'baseoa'), `maps/${ARENA_NAME}.bsp`, ARENA);
  writeAutoexec(join(home, 'baseoa'), { rconPassword: RCON_PASSWORD });
  const cvars = {
    ...SERVER_CVARS,
    fs_basepath: installationOf(lab, 'openarena'),
    fs_homepath: home,
    com_pipefile: PIPE,
  };
  const server = namespace.run('server', ['/usr/lib/ioquake3/ioq3ded', ...setArguments(cvars), '+map', ARENA_NAME]);
  await server.waitFor('InitGame:');
  return server;
}

/** One router between all lines, with the game server and coturn on it. It has no way out. */
export class Internet<Server extends Program = Program> {
  private lines = 0;

  private constructor(
    private readonly lab: Lab,
    readonly namespace: Namespace,
    readonly server: Server,
  ) {}

  static make(lab: Lab): Promise<Internet> {
    return Internet.around(lab, startArena);
  }

  static async around<Server extends Program>(
    lab: Lab,
    start: (namespace: Namespace) => Promise<Server>,
  ): Promise<Internet<Server>> {
    const namespace = await Namespace.make(lab, 'internet');
    await namespace.sh(`ip address add ${GAME_SERVER} dev lo`, 'ip address add 198.51.100.2 dev lo');
    const files = [
      `--pidfile=${join(lab.folder, 'turn.pid')}`,
      `--db=${join(lab.folder, 'turn.db')}`,
      '--log-file=stdout',
    ];
    namespace.run('coturn', ['turnserver', ...COTURN_FLAGS, ...files, '--listening-ip=198.51.100.2']);
    const server = await start(namespace);
    await lab.until('coturn', async () => (await namespace.sh('ss -uln')).includes(STUN.coturn));
    return new Internet(lab, namespace, server);
  }

  /** Does as an admin would: starts `q3mesh relay` beside the small server, and names it there. */
  async relay(env: Record<string, string> = { Q3MESH_RCON_PASSWORD: RCON_PASSWORD }): Promise<Program> {
    typeIntoPipe(join(this.lab.folder, '.openarena/baseoa'), `sets q3mesh_relay ${RELAY_PORT}`);
    const relay = this.namespace.run(
      'relay',
      [...CLI, 'relay', GAME_SERVER, '--listen', `${GAME_SERVER}:${RELAY_PORT}`],
      env,
    );
    await relay.waitFor('Ready');
    return relay;
  }

  /** Drops all that passes between the homes, or lets it pass again. The server and the relay stay in reach. */
  async cutDirectRoutes(cut = true): Promise<void> {
    const table = 'table inet cut { chain forward { type filter hook forward priority 0; drop; }; }';
    await this.namespace.sh(cut ? `nft '${table}'` : 'nft delete table inet cut');
  }

  home(options: RouterOptions = {}): Promise<Home> {
    return Home.make(this.lab, this.namespace, ++this.lines, options);
  }

  /** With a public address and no firewall. */
  machine(): Promise<Machine> {
    return connect(this.lab, this.namespace, ++this.lines, 'machine');
  }

  /** Starts the server at `STUN.nonsense`, whose answers have the right header and no sense. */
  async babble(): Promise<void> {
    await this.namespace.run('babbler', [process.execPath, '-e', BABBLER]).waitFor('listening');
  }

  /** Starts `q3mesh run` and a scripted game, and waits until the player is in the match. */
  async join(name: string, machine: Machine, stun = STUN.coturn, env: Record<string, string> = {}): Promise<Player> {
    const { namespace } = machine;
    const run = [...CLI, 'run', GAME_SERVER, '--mesh', `[::]:${MESH_PORT}`, '--stun', stun];
    const sidecar = namespace.run(`${name}-sidecar`, run, env);
    await sidecar.waitFor(stun === STUN.coturn && !env.Q3MESH_PRIVATE ? 'Your public address' : '/connect');
    const game = namespace.run(name, [process.execPath, '-e', SCRIPTED_GAME, name]);
    await this.server.waitFor(new RegExp(`ClientUserinfoChanged: (\\d+) n\\\\${name}\\\\[^]*?ClientBegin: \\1\\n`));
    return { name, machine, sidecar, game };
  }

  /** The tokens that the server has shown for a player, oldest first. */
  tokensOf({ name }: Player): string[] {
    const shown = this.server.log.matchAll(new RegExp(` n\\\\${name}\\\\.*\\\\c2\\\\\\d (q1[\\w-]+)`, 'g'));
    return [...new Set([...shown].map((match) => match[1]))];
  }
}
