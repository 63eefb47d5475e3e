import type { Command } from 'commander';
import type { HostAndPort } from '../host';
import { serverArgument } from './options';
import { Session } from './session';
import { addSessionFlags, type SessionFlags } from './session-flags';

export function register(program: Command): void {
  addSessionFlags(program.command('run'))
    .description('start only the sidecar, for a game that you start yourself')
    .addArgument(serverArgument())
    .action(run);
}

async function run(server: HostAndPort, flags: SessionFlags): Promise<void> {
  const session = await Session.open(server, flags);
  session.log('info', `Ready. In the game's console, type: /connect ${session.address}`, { code: 'ready' });
  void session.greet();
  await session.over;
  await session.close();
}
