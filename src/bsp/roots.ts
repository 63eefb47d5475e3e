import { posix, win32 } from 'node:path';

type Environment = Readonly<Record<string, string | undefined>>;

const STEAM_GAME = 'steamapps/common/Quake 3 Arena';
const FLATPAK_OPENARENA = 'flatpak/app/ws.openarena.OpenArena/current/active/files/share/openarena';

/** The folders in which Quake III and OpenArena usually keep their game folders: homes first, then installations. */
export function defaultRoots(platform: string, env: Environment, home: string): string[] {
  if (platform === 'win32') return windowsRoots(env, home);
  return platform === 'darwin' ? macRoots(home) : unixRoots(env, home);
}

/** The folders in which `com_homepath` names a game's home. */
export function homeParents(platform: string, env: Environment, home: string): string[] {
  if (platform === 'win32') return [env.APPDATA || win32.join(home, 'AppData/Roaming')];
  return platform === 'darwin' ? [posix.join(home, 'Library/Application Support')] : [home, ...xdgHomes(env, home)];
}

/** Current ioquake3 has three homes, and searches them in this order. */
const xdgHomes = (env: Environment, home: string): string[] => [
  env.XDG_CONFIG_HOME || posix.join(home, '.config'),
  env.XDG_DATA_HOME || posix.join(home, '.local/share'),
  env.XDG_STATE_HOME || posix.join(home, '.local/state'),
];

function windowsRoots(env: Environment, home: string): string[] {
  const [appData] = homeParents('win32', env, home);
  const programs = [env['ProgramFiles(x86)'] || 'C:\\Program Files (x86)', env.ProgramFiles || 'C:\\Program Files'];
  const installed = ['ioquake3', 'ioq3', 'OpenArena', 'Quake III Arena'];
  return [
    ...['Quake3', 'OpenArena'].map((name) => win32.join(appData, name)),
    ...programs.flatMap((folder) => installed.map((name) => win32.join(folder, name))),
    win32.join(programs[0], 'Steam', STEAM_GAME),
    win32.join(programs[0], 'GOG Galaxy/Games/Quake III'),
    'C:\\GOG Games\\Quake III',
    win32.join(programs[1], 'ModifiableWindowsApps/Quake 3/EN'),
  ];
}

function macRoots(home: string): string[] {
  const [support] = homeParents('darwin', {}, home);
  return [
    ...['Quake3', 'OpenArena'].map((name) => posix.join(support, name)),
    '/Applications/ioquake3',
    '/Applications/ioquake3/ioquake3.app/Contents/MacOS',
    '/Applications/OpenArena',
    '/Applications/OpenArena.app/Contents/MacOS',
    posix.join(support, 'Steam', STEAM_GAME),
  ];
}

function unixRoots(env: Environment, home: string): string[] {
  const [config, data, state] = xdgHomes(env, home);
  const flatpaks = [
    ...['config', 'data', '.local/state'].map((folder) => `org.ioquake3.ioquake3/${folder}/Quake3`),
    'org.ioquake3.ioquake3/.q3a',
    'ws.openarena.OpenArena/.openarena',
  ];
  return [
    ...['.q3a', '.openarena'].map((name) => posix.join(home, name)),
    ...['Quake3', 'OpenArena', '.openarena'].flatMap((name) =>
      [config, data, state].map((folder) => posix.join(folder, name)),
    ),
    ...flatpaks.map((name) => posix.join(home, '.var/app', name)),
    '/usr/lib/openarena',
    '/usr/lib/openarena-server',
    '/usr/share/games/openarena',
    '/usr/share/openarena',
    ...[data, '/var/lib'].map((folder) => posix.join(folder, FLATPAK_OPENARENA)),
    '/usr/lib/quake3/base',
    '/usr/lib/quake3/ta',
    '/usr/local/games/quake3',
    '/opt/quake3',
    posix.join(data, 'Steam', STEAM_GAME),
    posix.join(home, '.steam/steam', STEAM_GAME),
  ];
}
