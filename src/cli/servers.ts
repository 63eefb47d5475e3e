import type { Command } from 'commander';
import { DEFAULT_MASTERS, type ListedServer, listServers } from '../browse';
import type { HostAndPort } from '../host';
import { inShort, type View } from '../sidecar';
import { masterOption, viewOption } from './options';
import { withSavedSettings } from './saved-settings';
import { table } from './tables';

const MAX_CELL_CHARS = 32;

interface ServersFlags {
  readonly master?: HostAndPort[];
  readonly view: View;
  readonly json?: boolean;
}

const COLUMNS: Record<string, (server: ListedServer) => string> = {
  Address: ({ address }) => address,
  Name: ({ name }) => name.slice(0, MAX_CELL_CHARS),
  Map: ({ map }) => map.slice(0, MAX_CELL_CHARS),
  Game: ({ mod }) => mod,
  Players: ({ players, maxPlayers, password }) => `${players}/${maxPlayers}${password ? ', password' : ''}`,
  Ping: ({ pingMs }) => `${pingMs} ms`,
  'With a near peer': (server) =>
    ({ true: '', false: 'no gain: ', null: 'unknown: ' })[`${server.gain}`] + inShort(server),
};

export function register(program: Command): void {
  withSavedSettings(program.command('servers'))
    .description('list the servers that the masters know, and whether q3mesh can gain there')
    .addOption(masterOption())
    .addOption(viewOption())
    .option('--json', 'print the list as one JSON value')
    .action(servers);
}

async function servers({ master, view, json }: ServersFlags): Promise<void> {
  const list = await listServers(master ?? DEFAULT_MASTERS, view);
  const troubles = list.masters.flatMap(({ trouble }) => trouble ?? []);
  if (json) process.stdout.write(`${JSON.stringify(list)}\n`);
  if (!list.masters.some(({ answered }) => answered)) {
    throw new Error(`${troubles.join(' ')} Check your connection, or name another master with --master.`);
  }
  if (!json && list.servers.length > 0) process.stdout.write(tableOf(list.servers));
  if (list.silent > 0) troubles.push(`Of the servers that are listed, ${list.silent} do not answer.`);
  for (const trouble of troubles) process.stderr.write(`q3mesh: ${trouble}\n`);
}

function tableOf(servers: readonly ListedServer[]): string {
  const rows = [Object.keys(COLUMNS), ...servers.map((server) => Object.values(COLUMNS).map((cell) => cell(server)))];
  return table(rows, Infinity)
    .map((line) => `${line.trimStart()}\n`)
    .join('');
}
