import type { Command } from 'commander';
import type { View } from '../sidecar';
import type { HostAndPort } from '../host';
import type { Finding } from './doctor-finding';
import {
  gameOption,
  gamePathOption,
  listenOption,
  meshOption,
  noPortMapOption,
  noStunOption,
  privateOption,
  serverArgument,
  stunOption,
  viewOption,
} from './options';

interface DoctorFlags {
  readonly json?: boolean;
  readonly game?: string;
  readonly gamePath?: string[];
  readonly listen: HostAndPort;
  readonly mesh?: HostAndPort;
  readonly stun?: HostAndPort | false;
  readonly portMap: boolean;
  readonly private?: boolean;
  readonly view: View;
}

export function register(program: Command): void {
  program
    .command('doctor')
    .description('check this machine, and a server if you name one, and say what to do about each problem')
    .addArgument(serverArgument().argOptional())
    .option('--json', 'print the findings as one JSON value')
    .addOption(gameOption())
    .addOption(gamePathOption())
    .addOption(listenOption())
    .addOption(meshOption())
    .addOption(stunOption())
    .addOption(noStunOption())
    .addOption(noPortMapOption())
    .addOption(privateOption())
    .addOption(viewOption())
    .action(doctor);
}

async function doctor(address: HostAndPort | undefined, flags: DoctorFlags, command: Command): Promise<void> {
  const [machine, { examineServer }] = await Promise.all([import('./doctor-machine.js'), import('./doctor-server.js')]);
  const { games, roots, findings: installed } = machine.examineInstallation(flags.game, flags.gamePath ?? []);
  const ports = await machine.checkPorts(flags, command.getOptionValueSource('listen') === 'default');
  const server = address && (await examineServer(address, { roots, games: flags.game ? [] : games, view: flags.view }));
  const findings = [
    machine.checkNode(process.versions.node),
    ...installed,
    ports,
    await machine.checkPublicAddress(flags.private ? false : flags.stun, server?.endpoint),
    ...(server?.findings ?? []),
  ];
  if (server?.endpoint && server.findings[0].status !== 'failure') {
    const { examineRoutes } = await import('./doctor-routes.js');
    findings.push(...(await examineRoutes(server.endpoint, flags)));
  }

  const failure = findings.find(({ status }) => status === 'failure');
  const lines = flags.json ? [JSON.stringify({ ok: !failure, findings })] : findings.flatMap(describe);
  if (!flags.json && !failure) {
    lines.push('', server ? 'A match can start.' : 'This machine is ready. To check a server: q3mesh doctor SERVER');
  }
  process.stdout.write(`${lines.join('\n')}\n`);
  if (failure) throw new Error(`A match could not start. ${failure.message}`);
}

function describe({ check, status, message, advice }: Finding): string[] {
  const label = status.padEnd(9) + check.padEnd(18);
  return [label + message, ...(advice === null ? [] : [' '.repeat(label.length) + advice])];
}
