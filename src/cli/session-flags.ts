import { type Command, InvalidArgumentError, Option } from 'commander';
import { DEFAULT_MASTERS } from '../browse';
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
  masterOption,
  meshOption,
  noPortMapOption,
  noStunOption,
  numberParser,
  privateOption,
  stunOption,
  viewOption,
} from './options';
import { type SettingsFlags, withSavedSettings } from './saved-settings';

/** What `run` and `play` both take. */
export interface SessionFlags extends LogFlags, SettingsFlags {
  readonly master?: HostAndPort[];
  readonly listen: HostAndPort;
  readonly mesh?: HostAndPort | false;
  readonly advertise?: HostAndPort;
  readonly stun?: HostAndPort | false;
  readonly portMap: boolean;
  readonly private?: boolean;
  readonly room?: string | false;
  readonly gamePath?: string[];
  readonly view: View;
  readonly maxPackets: number;
  readonly maxUpload: number;
  readonly offload?: boolean;
  readonly record?: string;
  readonly recordGame?: boolean;
  readonly status?: HostAndPort;
}

export function addSessionFlags(command: Command): Command {
  command
    .addOption(listenOption())
    .addOption(masterOption())
    .addOption(meshOption())
    .option('--no-mesh', "only pass the game's packets on: no token, no peers")
    .option('--advertise <host:port>', 'the one address that peers are told', addressParser({}))
    .addOption(stunOption())
    .addOption(noStunOption())
    .addOption(noPortMapOption())
    .addOption(privateOption())
    .option('--no-private', 'leave "private" of the settings file aside')
    .option('--room <secret>', 'mesh only with those who have this secret, and hide our address from the rest')
    .option('--no-room', 'leave the room of the settings file aside')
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
    .option('--record-game', "with --record: also the game's own side, which tells what it drew")
    .option('--status <host:port>', 'serve the status page, its JSON and /metrics', addressParser({ anyPort: true }));
  // Both flags set one value, and a later --mesh must not publish an address that the player meant to hide.
  command.on('option:no-mesh', () => command.hook('preAction', () => void command.setOptionValue('mesh', false)));
  command.hook('preAction', () => {
    const { record, recordGame } = command.opts<SessionFlags>();
    if (recordGame && record === undefined) command.error('error: --record-game needs --record', { exitCode: 2 });
  });
  for (const option of logOptions()) command.addOption(option);
  return withSavedSettings(command);
}

export interface SessionOptions extends HostOptions, Pick<LogFlags, 'logFormat'> {
  /** Absent where the player picks servers in the game's browser. */
  readonly server: Endpoint | undefined;
  readonly masters: readonly HostAndPort[];
  readonly view: View;
  readonly listen: Endpoint;
}

export async function sessionOptions(
  serverAddress: HostAndPort | undefined,
  flags: SessionFlags,
): Promise<SessionOptions> {
  // An unset shell variable must not make a private address public.
  if (flags.room === '') throw new InvalidArgumentError('The secret in --room or Q3MESH_ROOM is empty.');
  const server = serverAddress && (await resolve(serverAddress));
  const listen = await resolve(flags.listen);
  if (server && formatEndpoint(server) === formatEndpoint(listen)) {
    throw new Error(`The server and --listen are both ${formatEndpoint(listen)}. Give --listen another port.`);
  }
  return {
    server,
    masters: flags.master ?? DEFAULT_MASTERS,
    listen,
    mesh: flags.mesh && (await resolve(flags.mesh)),
    advertise: flags.advertise && (await resolve(flags.advertise)),
    stun: flags.stun,
    portMap: flags.portMap,
    private: flags.private,
    room: flags.room ? await Room.fromSecret(flags.room) : undefined,
    roots: searchRoots(flags.gamePath),
    view: flags.view,
    maxPackets: flags.maxPackets,
    maxUpload: flags.maxUpload,
    offload: flags.offload,
    logFormat: flags.logFormat,
  };
}
