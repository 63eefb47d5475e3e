// Finds the installed games, and the folders in which they keep their maps and their qkey.

import { win32 } from 'node:path';
import { defaultRoots, homeParents } from '../bsp';
import { profileOf, ServerSettings } from '../profile';
import { shipped } from '../shipped';
import { type Computer, pathsOn } from './computer';
import { installations } from './installations';

/** Best first. The last is Debian's launcher, and id's own program. */
const ENGINES = ['quake3e', 'quake3e-vulkan', 'ioquake3', 'openarena', 'quake3'];
/** A Flatpak's prefix, an engine, and the processor that it was built for. Servers and libraries do not match. */
const PROGRAM =
  /^(?:org\.ioquake3\.|ws\.openarena\.)?(.+?)(?:[._](?:x86_64|x64|x86|i386|arm64|aarch64|ub2?))?(?:\.exe)?$/;
const FOLDER_CVARS = /^fs_(home|homedata|homeconfig|homestate|base|app|steam|gog)path$/i;

export const NO_GAME = 'Cannot find ioquake3, OpenArena or Quake3e.';
export const NO_GAME_ADVICE = shipped.inExecutable
  ? "Install one, move q3mesh into the game's folder, or name its program or folder with --game."
  : 'Install one, or name its program or folder with --game.';

/** The programs of all games, the best first. `gamePaths` are searched before the usual places. */
export function findGames(computer: Computer, gamePaths: readonly string[]): string[] {
  const { resolve } = pathsOn(computer);
  const folders = [...gamePaths.map((folder) => resolve(folder)), ...usualFolders(computer)];
  return [...new Set(folders.flatMap((folder) => gamesIn(computer, folder)))];
}

/** The program that the user means by a path, a folder, or a name on the PATH. Throws if there is none. */
export function namedGame(computer: Computer, name: string): string {
  const { basename, resolve } = pathsOn(computer);
  const places = basename(name) === name ? [...usualFolders(computer), '.'] : ['.'];
  const spellings = computer.platform === 'win32' ? [`${name}.exe`, name] : [name];
  const paths = places.flatMap((folder) => spellings.map((spelling) => resolve(folder, spelling)));
  const game = paths.find((path) => computer.isProgram(path)) ?? paths.flatMap((path) => gamesIn(computer, path)).at(0);
  if (game === undefined) throw new Error(`--game ${name} is neither a program nor a folder with a game in it.`);
  return game;
}

/** The first game that can join the server, if one can. */
export function gameFor(games: readonly string[], serverinfo: string): string | undefined {
  return games.find((game) => isOpenArena(game) === runsOpenArena(serverinfo));
}

const isOpenArena = (game: string): boolean => /openarena/i.test(game);

export const runsOpenArena = (serverinfo: string): boolean =>
  profileOf(ServerSettings.ofStatus(serverinfo)).family === 'openarena';

/** Where a game keeps its files, beyond the usual places: where its arguments say, and beside its program. */
export function foldersOf(computer: Computer, game: string, args: readonly string[]): string[] {
  const { dirname, join, resolve } = pathsOn(computer);
  const homes = homeParents(computer.platform, computer.env, computer.home);
  const named = args.flatMap((word, at) => {
    const [cvar, value] = args.slice(at + 1);
    if (word !== '+set' || !value) return [];
    if (FOLDER_CVARS.test(cvar)) return [resolve(workingFolder(computer, game), value)];
    return cvar.toLowerCase() === 'com_homepath' ? homes.map((folder) => join(folder, value)) : [];
  });
  const aroundBundle = /^(.*)\/[^/]+\.app\/Contents\/MacOS\//.exec(game)?.[1];
  return [...named, dirname(game), ...(aroundBundle ? [aroundBundle] : [])];
}

/** On Windows a game starts in its own folder, as from its shortcut: older ones look for their files there. */
export const workingFolder = (computer: Computer, game: string): string =>
  computer.platform === 'win32' ? win32.dirname(game) : '.';

function usualFolders(computer: Computer): string[] {
  const { platform, env, home, ownFolder } = computer;
  const { delimiter, isAbsolute, join } = pathsOn(computer);
  // Windows allows quotes around each.
  const onPath = (env.PATH ?? '').split(delimiter).map((folder) => folder.replace(/^"(.*)"$/, '$1'));
  const flatpaks = ['/var/lib', join(home, '.local/share')].map((folder) => join(folder, 'flatpak/exports/bin'));
  const launchers: Partial<Record<string, string[]>> = {
    win32: [],
    darwin: ['/Applications', join(home, 'Applications')],
  };
  return [
    ...(ownFolder === undefined ? [] : [ownFolder]),
    ...onPath.filter((folder) => isAbsolute(folder)),
    ...(launchers[platform] ?? ['/usr/games', '/usr/local/games', ...flatpaks]),
    ...defaultRoots(platform, env, home),
    ...installations(computer),
  ];
}

function gamesIn(computer: Computer, folder: string): string[] {
  const { join } = pathsOn(computer);
  if (/\.app$/i.test(folder)) return gamesIn(computer, join(folder, 'Contents/MacOS'));
  const names = computer.namesIn(folder);
  const engineOf = (name: string): string | undefined => PROGRAM.exec(name.toLowerCase().replace(/\.app$/, ''))?.[1];
  // A game that is unzipped holds the programs of every system. In reverse, x86_64 comes before x86 and i386.
  return ENGINES.flatMap((engine) =>
    names
      .filter((name) => engineOf(name) === engine)
      .sort()
      .reverse(),
  )
    .filter((name) => /\.exe$/i.test(name) === (computer.platform === 'win32'))
    .filter((name) => !/\.app$/i.test(name) || computer.platform === 'darwin')
    .map((name) => join(folder, name))
    .flatMap((path) => (/\.app$/i.test(path) ? gamesIn(computer, path) : computer.isProgram(path) ? [path] : []));
}
