// The installations that no fixed list of folders can know.

import { type Computer, pathsOn } from './computer';

const STEAM_GAME = 'steamapps/common/Quake 3 Arena';
/** A 32-bit installer writes to the second. */
const SOFTWARE = ['HKLM\\SOFTWARE', 'HKLM\\SOFTWARE\\WOW6432Node'];
/** With its version, as an archive unpacks: `openarena-0.8.8`. */
const GAME_FOLDER = /^(open ?arena|ioq(uake)?3|quake[ _-]?(3|iii))/i;
const BASE_GAME = /^base(q3|oa)$/i;

/** Where the player has put the game: around our executable, on any drive through a store, or by unzipping it. */
export function installations(computer: Computer): string[] {
  const beside = computer.ownFolder === undefined ? [] : [computer.ownFolder];
  // Any folder would be searched for maps, and ours may be Downloads.
  const holdsGame = (folder: string): boolean => computer.namesIn(folder).some((name) => BASE_GAME.test(name));
  return [...beside.filter(holdsGame), ...fromStores(computer), ...unzipped(computer, beside)];
}

function fromStores(computer: Computer): string[] {
  const registered = (key: string, name: string): string[] =>
    SOFTWARE.flatMap((software) => computer.registryValue(`${software}\\${key}`, name) || []);
  const { join } = pathsOn(computer);
  return [
    ...registered('Microsoft\\Windows\\CurrentVersion\\Uninstall\\Steam App 2200', 'InstallLocation'),
    ...steamLibraries(computer).map((library) => join(library, STEAM_GAME)),
    ...registered('GOG.com\\Games\\1441704920', 'path'),
  ];
}

function steamLibraries(computer: Computer): string[] {
  const { join } = pathsOn(computer);
  return steamFolders(computer).flatMap((steam) => {
    const list = computer.textOf(join(steam, 'steamapps/libraryfolders.vdf'));
    return [steam, ...[...list.matchAll(/^\s*"path"\s+"(.+)"/gm)].map(([, path]) => path.replace(/\\(.)/g, '$1'))];
  });
}

function steamFolders(computer: Computer): string[] {
  const { platform, env, home } = computer;
  const { join } = pathsOn(computer);
  if (platform === 'darwin') return [join(home, 'Library/Application Support/Steam')];
  if (platform !== 'win32') return [join(home, '.steam/steam')];
  const registered = computer.registryValue('HKCU\\Software\\Valve\\Steam', 'SteamPath');
  return [registered || join(env['ProgramFiles(x86)'] || 'C:\\Program Files (x86)', 'Steam')];
}

function unzipped(computer: Computer, beside: readonly string[]): string[] {
  const { platform, env, home } = computer;
  const { join } = pathsOn(computer);
  const usual = [
    ...['Games', 'Desktop', 'OneDrive/Desktop', 'Downloads'].map((name) => join(home, name)),
    ...[env['ProgramFiles(x86)'], env.ProgramFiles].flatMap((folder) => folder || []),
    'C:\\Games',
    'C:\\GOG Games',
  ];
  const gameFoldersIn = (parent: string): string[] =>
    computer.namesIn(parent).flatMap((name) => (GAME_FOLDER.test(name) ? join(parent, name) : []));
  // Windows unpacks an archive into a folder of its name, and the archive holds another.
  return [...beside, ...(platform === 'win32' ? usual : [])]
    .flatMap(gameFoldersIn)
    .flatMap((folder) => [folder, ...gameFoldersIn(folder)])
    .filter((folder) => computer.namesIn(folder).length > 0);
}
