// What `doctor` checks on the player's own computer.

import { realpathSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { type Endpoint, formatEndpoint } from '../common';
import { checkStun, findCdKeys, findQkeys, type HostAndPort, stunServerFor } from '../host';
import { failure, type Finding, ok, skipped, warning } from './doctor-finding';
import {
  findGames,
  foldersOf,
  type Computer,
  namedGame,
  NO_GAME,
  NO_GAME_ADVICE,
  searchRoots,
  thisComputer,
} from '../games';
import { portTrouble } from './ports';

const OLDEST_NODE = 20;

export function checkNode(version: string): Finding {
  return Number.parseInt(version) >= OLDEST_NODE
    ? ok('node', `Node ${version}`)
    : failure('node', `Node ${version} is too old.`, `Install Node ${OLDEST_NODE} or newer.`);
}

/** Looks where `play` would. `name` is that of `--game`. */
export function examineInstallation(
  name: string | undefined,
  gamePaths: readonly string[],
  computer = thisComputer,
): { games: string[]; roots: string[]; findings: Finding[] } {
  let games: string[] = [];
  let game: Finding | undefined;
  try {
    games = name === undefined ? findGames(computer, gamePaths) : [namedGame(computer, name)];
  } catch (error) {
    game = failure('game', (error as Error).message, "Give --game the path of the game's program.");
  }
  const beside = games.flatMap((path) => foldersOf(computer, realpathSync(path), []));
  const roots = [...new Set(searchRoots([...gamePaths, ...beside]).map((root) => resolve(root)))];
  const withMaps = roots
    .flatMap((root) => [root, ...computer.namesIn(root).map((child) => join(root, child))])
    .filter((folder) => computer.namesIn(folder).some((child) => /\.(pk3|pk3dir|bsp)$|^maps$/i.test(child)));

  game ??= checkGame(games, withMaps.length > 0);
  return { games, roots, findings: [game, checkMaps([...new Set(withMaps)]), checkKey(games, roots, computer)] };
}

function checkGame(games: readonly string[], hasFiles: boolean): Finding {
  if (games.length > 0) return ok('game', games.join(', '));
  return hasFiles
    ? warning('game', NO_GAME, `${NO_GAME_ADVICE} Or use q3mesh run, and start the game yourself.`)
    : failure('game', NO_GAME, NO_GAME_ADVICE);
}

function checkMaps(folders: readonly string[]): Finding {
  return folders.length > 0
    ? ok('maps', `In ${folders.join(', ')}`)
    : warning(
        'maps',
        'Cannot find any maps, and without the map there is no mesh.',
        'Give --game-path the folder that holds baseq3 or baseoa.',
      );
}

function checkKey(games: readonly string[], roots: readonly string[], computer: Computer): Finding {
  if (games.length > 0 && games.every((game) => /^quake3e/i.test(basename(game)))) {
    const cdKey = findCdKeys(roots).at(0) ?? 'a blank CD key, as there is no q3key file';
    return ok('qkey', `Quake3e has none. Its cl_guid comes from ${cdKey}.`);
  }
  const qkey = findQkeys(roots, computer).at(0);
  return qkey !== undefined
    ? ok('qkey', qkey)
    : warning(
        'qkey',
        'Cannot find the qkey file, without which servers see another cl_guid than usual.',
        'ioquake3 and OpenArena make it on their first start. If you have played them, give its folder with --game-path.',
      );
}

export async function checkPorts(
  { listen, mesh }: { listen: HostAndPort; mesh?: HostAndPort },
  listenIsDefault: boolean,
): Promise<Finding> {
  if (mesh?.host === listen.host && mesh.port === listen.port && mesh.port !== 0) {
    return failure('ports', '--listen and --mesh name the same port.', 'Give --mesh another, or leave it out.');
  }
  const forPeers = mesh && (await portTrouble(mesh, 'for peers'));
  if (forPeers) return failure('ports', forPeers, 'Give --mesh another address, or leave it out.');
  const forGame = await portTrouble(listen, 'for the game');
  if (!forGame) return ok('ports', `${formatEndpoint({ address: listen.host, port: listen.port })} is free.`);
  return listenIsDefault
    ? warning('ports', forGame, 'q3mesh play takes a free port by itself. Give q3mesh run another with --listen.')
    : failure('ports', forGame, 'Give --listen another address.');
}

/** Asks STUN only where `run` would. */
export async function checkPublicAddress(
  setting: HostAndPort | false | undefined,
  gameServer: Endpoint | undefined,
): Promise<Finding> {
  const server = gameServer ? stunServerFor(setting, gameServer) : setting;
  if (!server) return skipped('stun', 'Not checked.', 'To check it, name a public game server, or give --stun HOST.');
  return checkStun(server).then(
    ({ mapped }) => ok('stun', `Your public address is ${mapped.address}.`),
    (error: Error) =>
      warning(
        'stun',
        `${error.message} Behind a router you could mesh with few players.`,
        'Name another server with --stun, or forward a port and give it with --mesh and --advertise.',
      ),
  );
}
