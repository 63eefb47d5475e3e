import { realpathSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import type { HostAndPort } from '../host';
import { GameProcess } from './game-process';
import {
  findGames,
  foldersOf,
  gameFor,
  guardConfigurations,
  masterArguments,
  namedGame,
  NO_GAME,
  NO_GAME_ADVICE,
  thisComputer,
  workingFolder,
} from '../games';
import { gameOption, serverArgument } from './options';
import { portTrouble } from './ports';
import { settingsFileOf } from './saved-settings';
import { Session } from './session';
import { addSessionFlags, type SessionFlags } from './session-flags';

interface PlayFlags extends SessionFlags {
  readonly game?: string;
}

/** A game that loses its server while it quits may crash. Windows leaves us 5 s once our console has closed. */
const QUITS_FIRST_MS = 2500;

/** A game's arguments begin so. A pasted `+connect HOST` is a server. */
const GAME_ARGUMENT = /^[+-](?!connect\s|[46]\s)/i;

export function register(program: Command): void {
  const server = serverArgument().argOptional();
  const readServer = server.parseArg!;
  addSessionFlags(program.command('play').addOption(gameOption()))
    .description("start the sidecar and your game: connected to a server, or to pick one in the game's browser")
    .usage("[options] [server] [-- the game's own arguments]")
    .addArgument(server.argParser((text) => (GAME_ARGUMENT.test(text) ? text : readServer(text, undefined))))
    .argument('[arguments...]', 'passed on to the game')
    .action((first: HostAndPort | string | undefined, rest: string[], flags: PlayFlags, command: Command) => {
      if (typeof first !== 'string') return play(first, rest, flags, command);
      // Passed on, it would lead the game past us.
      const args = [first, ...rest];
      const at = args.slice(0, -1).findIndex((word) => /^\+connect$/i.test(word));
      return play(at < 0 ? undefined : readServer(args.splice(at, 2)[1], undefined), args, flags, command);
    });
}

async function play(
  server: HostAndPort | undefined,
  args: string[],
  flags: PlayFlags,
  command: Command,
): Promise<void> {
  const { game: name, gamePath = [] } = flags;
  const games = name === undefined ? findGames(thisComputer, gamePath) : [namedGame(thisComputer, name)];
  if (games.length === 0) throw new Error(`${NO_GAME} ${NO_GAME_ADVICE}`);

  const folders = games.flatMap((game) => foldersOf(thisComputer, realpathSync(game), args));
  const mayMove = command.getOptionValueSource('listen') === 'default';
  const listen = mayMove ? await orFreePort(flags.listen, server) : flags.listen;
  const session = await Session.open(server, { ...flags, listen }, folders);

  const { address, log, options } = session;
  const restore = server ? undefined : guardConfigurations(options.roots, address, settingsFileOf(flags).restore);
  let running: GameProcess | undefined;
  try {
    const serverinfo = session.greet();
    // Only a choice of games is worth the wait for the server's answer.
    const game = (server && games.length > 1 && gameFor(games, (await serverinfo) ?? '')) || games[0];
    const next = server ? `To come back to this server, type: /connect ${address}` : 'Pick a server in its browser.';
    // The arguments may hold a password, and are not logged.
    log('info', `Starting ${game}. ${next}`, { code: 'ready' });
    const ours = server ? ['+connect', address] : masterArguments(game, address);
    running = new GameProcess(game, [...args, ...ours], workingFolder(thisComputer, game));
    await Promise.race([session.over, running.ended]);
  } finally {
    const stopped = running?.stop();
    await Promise.race([stopped, sleep(QUITS_FIRST_MS, undefined, { ref: false })]);
    await Promise.all([session.close(), stopped]);
    for (const path of restore?.() ?? []) {
      log('warn', `Cannot write ${path}. Delete its lines with ${address} yourself.`, { code: 'settings' });
    }
  }
}

async function orFreePort(listen: HostAndPort, server: HostAndPort | undefined): Promise<HostAndPort> {
  const taken = listen.port === server?.port || (await portTrouble(listen, 'for the game')) !== undefined;
  return taken ? { ...listen, port: 0 } : listen;
}
