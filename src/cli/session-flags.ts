import { type Command, InvalidArgumentError, Option } from 'commander';
import { Room, UPLOAD_KBIT } from '../mesh';
import { DEFAULT_MAX_PACKETS, type View } from '../sidecar';
import { type Endpoint, formatEndpoint } from '../common';
import { type HostAndPort, type HostOptions, resolve } from '../host';
import { searchRoots } from '../games';
import { type LogFlags, logOptions } from './log';
import {
  addressParser,
  gamePathOption,
  listenOption,
  meshOption,
  noPortMapOption,
  noStunOption,
  numberParser,
  privateOption,
  stunOption,
  viewOption,
} from './options';

/** What `run` and `play` both take. */
export interface SessionFlags extends LogFlags {
  readonly listen: HostAndPort;
  readonly mesh?: HostAndPort | false;
  readonly advertise?: HostAndPort;
  readonly stun?: HostAndPort | false;
  readonly portMap: boolean;
  readonly private?: boolean;
  readonly room?: string;
  readonly gamePath?: string[];
  readonly view: View;
  readonly maxPackets: number;
  readonly maxUpload: number;
  readonly offload?: boolean;
  readonly record?: string;
  readonly status?: HostAndPort;
}

export function addSessionFlags(command: Command): Command {
  command
    .addOption(listenOption())
    .addOption(meshOption())
    .option('--no-mesh', 'only relay: no token, no peers')
    .option('--advertise <host:port>', 'the one address that peers are told', addressParser({}))
    .addOption(stunOption())
    .addOption(noStunOption())
    .addOption(noPortMapOption())
    .addOption(privateOption())
    .option('--room <secret>', 'mesh only with those who have this secret, and hide our address from the rest')
    .addOption(gamePathOption())
    .addOption(viewOption())
    .addOption(
      new Option('--max-packets <n>', 'packets a second to the server, shots aside')
        .argParser(numberParser(10, 1000))
        .default(DEFAULT_MAX_PACKETS),
    )
    .option(
      '--max-upload <kbit>',
      'the most to send in any second, headers and game included',
      numberParser(UPLOAD_KBIT.lowest, 1e6),
      UPLOAD_KBIT.default,
    )
    .option('--offload', 'ask the server for half its snapshots while the mesh carries the players in sight')
    .option('--record <file>', 'write the match to a new pcap file, without passwords')
    .option('--status <host:port>', 'serve the status page, its JSON and /metrics', addressParser({ anyPort: true }));
  // Both flags set one value, and a later --mesh must not publish an address that the player meant to hide.
  command.on('option:no-mesh', () => command.hook('preAction', () => void command.setOptionValue('mesh', false)));
  for (const option of logOptions()) command.addOption(option);
  return command;
}

export interface SessionOptions extends HostOptions {
  readonly server: Endpoint;
  readonly listen: Endpoint;
}

export async function sessionOptions(serverAddress: HostAndPort, flags: SessionFlags): Promise<SessionOptions> {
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
    stun: flags.stun,
    portMap: flags.portMap,
    private: flags.private,
    room: flags.room === undefined ? undefined : await Room.fromSecret(flags.room),
    roots: searchRoots(flags.gamePath),
    view: flags.view,
    maxPackets: flags.maxPackets,
    maxUpload: flags.maxUpload,
    offload: flags.offload,
  };
}
