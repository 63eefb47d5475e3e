import { posix, win32 } from 'node:path';
import { findGames, foldersOf, gameFor, type Computer, namedGame, workingFolder } from '../../src/games';
import { valueInExport } from '../../src/games/registry';

/** A made-up computer on which every file is a program. */
function computer(platform: string, home: string, env: Computer['env'], files: string[]): Computer {
  const { sep, join } = platform === 'win32' ? win32 : posix;
  return {
    platform,
    env,
    home,
    textOf: () => '',
    registryValue: () => undefined,
    isProgram: (path) => files.includes(path),
    namesIn(folder) {
      const prefix = join(folder, sep);
      const inside = files.filter((file) => file.startsWith(prefix));
      return [...new Set(inside.map((file) => file.slice(prefix.length).split(sep)[0]))];
    },
  };
}

describe('Windows', () => {
  const IOQ3 = 'C:\\Program Files (x86)\\ioquake3\\ioquake3.x86_64.exe';
  const STEAM = 'C:\\Program Files (x86)\\Steam\\steamapps\\common\\Quake 3 Arena\\';
  const ZIP = 'D:\\Spiele\\openarena-0.8.8\\';
  const windows = computer('win32', 'C:\\Users\\Zoë', { PATH: 'C:\\Windows;;.;D:\\bin' }, [
    IOQ3,
    IOQ3.replace('ioquake3.x', 'ioq3ded.x'),
    ...['quake3.exe', 'Quake3e.x64.exe', 'quake3e.ded.x64.exe'].map((name) => STEAM + name),
    ...['openarena.exe', 'openarena.x86_64', 'oa_ded.exe'].map((name) => ZIP + name),
    'D:\\bin\\cnq3.exe',
  ]);

  test('finds clients in the usual folders, and no servers', () => {
    expect(findGames(windows, [])).toEqual([IOQ3, `${STEAM}Quake3e.x64.exe`, `${STEAM}quake3.exe`]);
  });

  test('finds an unzipped game by its folder, and any program by its name', () => {
    expect(findGames(windows, [ZIP])[0]).toBe(`${ZIP}openarena.exe`);
    expect(namedGame(windows, ZIP)).toBe(`${ZIP}openarena.exe`);
    expect(namedGame(windows, 'cnq3')).toBe('D:\\bin\\cnq3.exe');
  });

  test("a relative folder is taken from the game's own", () => {
    expect(workingFolder(windows, IOQ3)).toBe('C:\\Program Files (x86)\\ioquake3');
    expect(foldersOf(windows, `${ZIP}openarena.exe`, '+set fs_homepath me +set com_homepath OA'.split(' '))).toEqual([
      `${ZIP}me`,
      'C:\\Users\\Zoë\\AppData\\Roaming\\OA',
      win32.resolve(ZIP),
    ]);
  });
});

describe('Windows, with the game where no list of folders has it', () => {
  const pc = (game: string, more: Partial<Computer> = {}) => ({
    ...computer('win32', 'C:\\Users\\Zoë', {}, [game]),
    ...more,
  });
  const registry = (keyEnd: string, value: string) => (key: string) => (key.endsWith(keyEnd) ? value : undefined);
  const libraries = (path: string) =>
    path === 'd:\\steam\\steamapps\\libraryfolders.vdf' ? '"1"\r\n{\r\n\t"path"\t\t"E:\\\\Spiele"\r\n}' : '';

  test.each<[string, string, Partial<Computer>]>([
    ['Steam', 'D:\\Q3\\quake3.exe', { registryValue: registry('Steam App 2200', 'D:\\Q3') }],
    [
      "another of Steam's libraries",
      'E:\\Spiele\\steamapps\\common\\Quake 3 Arena\\quake3.exe',
      { registryValue: registry('Valve\\Steam', 'd:/steam'), textOf: libraries },
    ],
    ['GOG', 'D:\\Q3\\quake3.exe', { registryValue: registry('WOW6432Node\\GOG.com\\Games\\1441704920', 'D:\\Q3\\') }],
    ['beside the executable', 'F:\\x\\ioquake3.exe', { ownFolder: 'F:\\x' }],
    ['in a folder beside it', 'F:\\Quake III\\ioquake3.exe', { ownFolder: 'F:\\' }],
    ['unzipped', 'C:\\Users\\Zoë\\Downloads\\openarena-0.8.8\\openarena-0.8.8\\openarena.exe', {}],
    ['in quotes on the PATH', 'D:\\my bin\\quake3.exe', { env: { PATH: 'C:\\Windows;"D:\\my bin"' } }],
  ])('%s', (_, game, more) => expect(findGames(pc(game, more), [])).toEqual([game]));

  test('but not a program that merely lies among the downloads', () => {
    for (const stray of ['openarena.exe', 'other\\quake3.exe']) {
      expect(findGames(pc(`C:\\Users\\Zoë\\Downloads\\${stray}`), [])).toEqual([]);
    }
  });

  test("reads a key's own values from an export of the registry", () => {
    const text =
      '\ufeffWindows Registry Editor Version 5.00\r\n\r\n[A]\r\n"PATH"="D:\\\\Zoë"\r\n\r\n[A\\B]\r\n"x"="y"\r\n';
    expect(['path', 'x'].map((name) => valueInExport(text, name))).toEqual(['D:\\Zoë', undefined]);
    expect(valueInExport('', 'path')).toBeUndefined();
  });
});

describe('macOS', () => {
  const IOQ3 = '/Applications/ioquake3/ioquake3.app/Contents/MacOS/ioquake3';
  const OA = '/Users/zoe/Applications/OpenArena.app/Contents/MacOS/openarena.ub';
  const mac = computer('darwin', '/Users/zoe', { PATH: '/usr/bin' }, [IOQ3, IOQ3.replace(/uake3$/, '3ded'), OA]);

  test('starts the program inside a bundle, so that its end is seen', () => {
    expect(findGames(mac, [])).toEqual([OA, IOQ3]);
    expect(namedGame(mac, '/Applications/ioquake3/ioquake3.app')).toBe(IOQ3);
  });

  test('looks for maps in the bundle and around it', () => {
    expect(foldersOf(mac, OA, [])).toEqual([posix.dirname(OA), '/Users/zoe/Applications']);
  });
});

describe('Linux', () => {
  const games = [
    '/home/zoe/bin/quake3e.x64',
    '/usr/games/openarena',
    '/var/lib/flatpak/exports/bin/org.ioquake3.ioquake3',
  ];
  const others = ['/usr/games/openarena-server', '/home/zoe/bin/ioquake3.exe', 'bin/ioquake3'];
  const linux = computer('linux', '/home/zoe', { PATH: 'bin:/home/zoe/bin' }, [...games, ...others]);

  test('looks on the PATH, but not in its relative folders, and where packages put games', () => {
    expect(findGames(linux, [])).toEqual(games);
    expect(() => namedGame(linux, 'doom')).toThrow('--game doom is neither');
  });

  test('knows a mod of OpenArena from one of Quake III', () => {
    expect(gameFor(games, '\\gamename\\aftershock\\g_instantgib\\0')).toBe(games[1]);
    expect(gameFor(games, '\\gamename\\osp')).toBe(games[0]);
    expect(gameFor([games[0]], '\\gamename\\baseoa')).toBeUndefined();
  });

  test("takes folders from the game's arguments", () => {
    const args = ['+set', 'name', 'x', '+set', 'FS_basepath', '/my games/q3', '+set', 'fs_homepath'];
    expect(foldersOf(linux, games[1], args)).toEqual(['/my games/q3', '/usr/games']);
  });
});
