// The game folders on this machine, and the loose files in them.

import { readdir, stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { foldName } from './pk3';
import { MapError, type ServerFiles } from './types';

const USUAL_BASE_GAMES = ['baseq3', 'baseoa'];
/** The engine's limit on a path within a game folder. */
const MAX_NAME = 64;

/** Refuses a name from a server or a mod that could lead out of a game folder. */
export function checkName(name: string, what: string): void {
  if (!isSafeName(name)) throw new MapError(`refusing the ${what} ${quoted(name)}`);
}

const isSafeName = (name: string): boolean =>
  name !== '' && name.length <= MAX_NAME && !/\.\.|^[/\\]|[:\p{Cc}]/u.test(name);

const isSafeFolderName = (name: string): boolean => isSafeName(name) && !/[/\\]|^\.$/.test(name);

const quoted = (name: string): string => `"${name.slice(0, MAX_NAME).replace(/[^ -~]/g, '?')}"`;

/** The folders that exist, highest precedence first. */
export async function gameFolders(request: ServerFiles, givenRoots: readonly string[]): Promise<string[]> {
  if (request.game !== '' && !isSafeFolderName(request.game)) {
    throw new MapError(`refusing the game folder ${quoted(request.game)}`);
  }
  const referenced = request.referencedPakNames.filter((name) => name.includes('/')).map((name) => name.split('/')[0]);
  const hinted = [request.game, ...referenced, request.baseGame ?? '', ...USUAL_BASE_GAMES];
  const games = [...new Set(hinted.filter(isSafeFolderName))];

  const byGame = games.map((): string[] => []);
  const plain: string[] = [];
  for (const root of givenRoots.map((path) => resolve(path))) {
    const names = await namesIn(root);
    const children = games.map((game) => matching(names, game).map((name) => join(root, name)));
    children.forEach((paths, rank) => byGame[rank].push(...paths));
    if (children.flat().length > 0 || !names.some(mayHoldMaps)) continue;
    // Not a root after all. The user has named a game folder, or a folder of maps that they want used.
    const rank = games.findIndex((game) => foldName(game) === foldName(basename(root)));
    (rank < 0 ? plain : byGame[rank]).push(root);
  }
  return [...new Set([...plain, ...byGame.flat()])];
}

const mayHoldMaps = (name: string): boolean => /^maps$|\.(bsp|pk3|pk3dir)$/i.test(name);

/** A folder's pk3 files and pk3dir folders: descending, and by upper case, so that `_x` comes before `z`. */
export async function paksIn(folder: string): Promise<string[]> {
  return (await namesIn(folder))
    .filter((name) => /\.pk3(dir)?$/i.test(name))
    .map((name) => ({ name, key: name.replace(/[a-z]+/g, (letters) => letters.toUpperCase()) }))
    .sort((a, b) => Number(a.key < b.key) - Number(a.key > b.key))
    .map(({ name }) => name);
}

/** Follows only names that the folders list, so no name from a server can lead outside them. */
export async function looseFile(folder: string, relative: string): Promise<string | undefined> {
  const [head, ...rest] = relative.split('/');
  for (const name of matching(await namesIn(folder), head)) {
    const path = join(folder, name);
    const found = rest.length > 0 ? await looseFile(path, rest.join('/')) : (await isFile(path)) && path;
    if (found) return found;
  }
  return undefined;
}

const matching = (names: readonly string[], wanted: string): string[] =>
  names.filter((name) => name.length === wanted.length && foldName(name) === foldName(wanted));

const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);

const isFile = (path: string): Promise<boolean> =>
  stat(path).then(
    (stats) => stats.isFile(),
    () => false,
  );
