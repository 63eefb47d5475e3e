import { realpathSync } from 'node:fs';
import type { Command } from 'commander';
import type { HostAndPort } from '../host';
import { GameProcess } from './game-process';
import {
  findGames,
  foldersOf,
  gameFor,
  namedGame,
  NO_GAME,
  NO_GAME_ADVICE,
  thisComputer,
  workingFolder,
} from '../games';
import { gameOption, serverArgument } from './options';
import { portTrouble } from './ports';
import { Session } from './session';
import { addSessionFlags, type SessionFlags } from './session-flags';

interface PlayFlags extends SessionFlags {
  readonly game?: string;
}

export function register(program: Command): void {
  addSessionFlags(program.command('play').addOption(gameOption()))
    .description('start the sidecar and your game, connected to a server')
    .usage("[options] <server> [-- the game's own arguments]")
    .addArgument(serverArgument())
    .argument('[arguments...]', 'passed on to the game')
    .action(play);
}

async function play(server: HostAndPort, args: string[], flags: PlayFlags, command: Command): Promise<void> {
  const { game: name, gamePath = [] } = flags;
  const games = name === undefined ? findGames(thisComputer, gamePath) : [namedGame(thisComputer, name)];
  if (games.length === 0) throw new Error(`${NO_GAME} ${NO_GAME_ADVICE}`);

  const folders = games.flatMap((game) => foldersOf(thisComputer, realpathSync(game), args));
  const mayMove = command.getOptionValueSource('listen') === 'default';
  const listen = mayMove ? await orFreePort(flags.listen, server) : flags.listen;
  const session = await Session.open(server, { ...flags, listen }, folders);

  let running: GameProcess | undefined;
  try {
    const serverinfo = session.greet();
    // Only a choice of games is worth the wait for the server's answer.
    const game = (games.length > 1 && gameFor(games, (await serverinfo) ?? '')) || games[0];
    // The arguments may hold a password, and are not logged.
    session.log('info', `Starting ${game}. To come back to this server, type: /connect ${session.address}`, {
      code: 'ready',
    });
    // Nothing is `+set`, since the game would save it among the player's settings.
    running = new GameProcess(game, [...args, '+connect', session.address], workingFolder(thisComputer, game));
    await Promise.race([session.over, running.ended]);
  } finally {
    await Promise.all([session.close(), running?.stop()]);
  }
}

async function orFreePort(listen: HostAndPort, server: HostAndPort): Promise<HostAndPort> {
  const taken = listen.port === server.port || (await portTrouble(listen, 'for the game')) !== undefined;
  return taken ? { ...listen, port: 0 } : listen;
}
