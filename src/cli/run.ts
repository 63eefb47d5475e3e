import type { Command } from 'commander';
import type { HostAndPort } from '../host';
import { serverArgument } from './options';
import { Session } from './session';
import { addSessionFlags, type SessionFlags } from './session-flags';

export function register(program: Command): void {
  addSessionFlags(program.command('run'))
    .description(
      "start only the sidecar, for a game that you start yourself: for one server, or for the game's browser",
    )
    .addArgument(serverArgument().argOptional())
    .action(run);
}

async function run(server: HostAndPort | undefined, flags: SessionFlags): Promise<void> {
  const session = await Session.open(server, flags);
  const { address } = session;
  const next = server
    ? `In the game's console, type: /connect ${address}`
    : `Start the game with: +set sv_master1 ${address} +set sv_master2 ${address} and pick a server in its browser.`;
  session.log('info', `Ready. ${next}`, { code: 'ready' });
  void session.greet();
  await session.over;
  await session.close();
}
