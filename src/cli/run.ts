import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Logger } from 'winston';
import type { Recorder } from '../capture';
import { Room } from '../mesh';
import { infoGet, printable } from '../q3proto';
import { DEFAULT_MAX_PACKETS, type View } from '../relay';
import {
  DEFAULT_STUN,
  formatEndpoint,
  Host,
  type HostAndPort,
  type HostObserver,
  type HostOptions,
  parseAddress,
  queryServer,
  resolve,
  STUN_PORT,
  stunServerFor,
} from '../relay/shell';
import { Monitor, serveStatus } from '../status';
import { makeLogger } from './log';
import { addressParser, gamePathOption, numberParser, searchRoots, viewOption } from './options';
import { tuneForLightLoad } from './tuning';

const SERVER_PORT = 27960;
const DEFAULT_LISTEN = '127.0.0.1:27961';

const PRIVACY_NOTICE =
  'Everyone on the server can see your IP address in your token, and a modified sidecar can tell roughly where on the ' +
  'map you are. --no-mesh turns both off.';
const ROOM_NOTICE =
  "Those who have the room's secret can see your IP address in your token, and with a modified sidecar tell roughly " +
  'where on the map you are.';

interface RunFlags {
  readonly listen: HostAndPort;
  readonly mesh?: HostAndPort | false;
  readonly advertise?: HostAndPort;
  readonly stun?: HostAndPort | false;
  readonly room?: string;
  readonly gamePath?: string[];
  readonly view: View;
  readonly maxPackets: number;
  readonly offload?: boolean;
  readonly record?: string;
  readonly status?: HostAndPort;
}

export function register(program: Command): void {
  program
    .command('run')
    .description('carry a match between your game and a server, and mesh with the other players')
    .argument(
      '<server>',
      'a name, IPv4 or IPv6 address, with or without a port',
      addressParser({ defaultPort: SERVER_PORT }),
    )
    .addOption(
      new Option('--listen <host:port>', 'where the game connects')
        .argParser(addressParser({ anyPort: true }))
        .default(parseAddress(DEFAULT_LISTEN), DEFAULT_LISTEN),
    )
    .option(
      '--mesh <host:port>',
      'where to bind for peers (default: any address, a free port)',
      addressParser({ anyPort: true }),
    )
    .option('--no-mesh', 'only relay: no token, no peers')
    .option('--advertise <host:port>', 'the one address that peers are told', addressParser({}))
    .addOption(
      new Option(
        '--stun <host:port>',
        `who tells us our public address (default: ${DEFAULT_STUN.host}, if the game server is public)`,
      )
        .env('Q3MESH_STUN')
        .argParser(addressParser({ defaultPort: STUN_PORT })),
    )
    .option('--no-stun', 'ask no STUN server')
    .addOption(
      new Option(
        '--room <secret>',
        'mesh only with those who have this secret, and hide our address from the rest',
      ).env('Q3MESH_ROOM'),
    )
    .addOption(gamePathOption())
    .addOption(viewOption())
    .option(
      '--max-packets <n>',
      'packets a second to the server, shots aside',
      numberParser(10, 1000),
      DEFAULT_MAX_PACKETS,
    )
    .option('--offload', 'ask the server for half its snapshots while the mesh carries the players in sight')
    .option('--record <file>', 'write the match to a new pcap file, without passwords')
    .option('--status <host:port>', 'serve the status page, its JSON and /metrics', addressParser({ anyPort: true }))
    .action(run);
}

async function run(server: HostAndPort, flags: RunFlags): Promise<void> {
  tuneForLightLoad();
  const options = await hostOptions(server, flags);
  const log = makeLogger();
  const observer: HostObserver = { log: (level, message) => log.log(level, message) };
  const host = await Host.open(options, observer);
  const giveUp = (error: Error): never => {
    host.close();
    throw error;
  };
  const recorder = await record(flags.record, observer).catch(giveUp);
  const page = flags.status && (await serveStatus(flags.status, new Monitor(host, options.server)).catch(giveUp));
  const stopped = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, resolve);
  });

  log.info(`Ready. In the game's console, type: /connect ${formatEndpoint(host.gameAddress)}`);
  if (options.mesh !== false) log.info(options.room ? ROOM_NOTICE : PRIVACY_NOTICE);
  if (page) log.info(`Status page: ${page.url}`);
  void greet(options, log);

  await stopped;
  host.close();
  await page?.close();
  logDrops(host, log);
  await recorder?.close();
}

async function record(path: string | undefined, observer: HostObserver): Promise<Recorder | undefined> {
  if (path === undefined) return undefined;
  const { Recorder } = await import('../capture/index.js');
  const recorder = Recorder.create(path, (error) => observer.log('warn', error.message));
  observer.datagram = (payload, from, to) =>
    recorder.record({ timeMs: performance.timeOrigin + performance.now(), from, to, payload });
  return recorder;
}

async function hostOptions(serverAddress: HostAndPort, flags: RunFlags): Promise<HostOptions> {
  // An unset shell variable must not make a private address public.
  if (flags.room === '') throw new InvalidArgumentError('The secret in --room or Q3MESH_ROOM is empty.');
  const server = await resolve(serverAddress);
  const listen = await resolve(flags.listen);
  if (formatEndpoint(server) === formatEndpoint(listen)) {
    throw new Error(`The server and --listen are both ${formatEndpoint(listen)}. Give --listen another port.`);
  }
  return {
    server,
    listen,
    mesh: flags.mesh && (await resolve(flags.mesh)),
    advertise: flags.advertise && (await resolve(flags.advertise)),
    stun: stunServerFor(flags.stun, server),
    room: flags.room === undefined ? undefined : await Room.fromSecret(flags.room),
    roots: searchRoots(flags.gamePath),
    view: flags.view,
    maxPackets: flags.maxPackets,
    offload: flags.offload,
  };
}

async function greet({ server }: HostOptions, log: Logger): Promise<void> {
  const info = await queryServer(server);
  const at = formatEndpoint(server);
  if (info === undefined) log.warn(`The server ${at} does not answer. We will try again whenever the game does.`);
  else
    log.info(`${at} is "${printable(infoGet(info, 'sv_hostname'))}", playing ${printable(infoGet(info, 'mapname'))}.`);
}

function logDrops(host: Host, log: Logger): void {
  const counters = [host.counters, ...[...host.seats.values()].map((seat) => seat.sidecar.counters)];
  const drops = counters.flatMap(({ dropped }) => [...dropped].map(([reason, count]) => `${count} (${reason})`));
  if (drops.length > 0) log.info(`Datagrams dropped: ${drops.join(', ')}.`);
}
