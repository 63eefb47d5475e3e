import { readdir, stat } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import type { Entry } from 'yauzl';
import { foldName, listPk3 } from './pk3';
import { MapError, type MapRequest } from './types';

const USUAL_BASE_GAMES = ['baseq3', 'baseoa'];
/** The engine's limit on a path within a game folder. */
const MAX_NAME = 64;

/** A loose file, or an entry in the pk3 at `path`. */
export interface Found {
  readonly path: string;
  readonly entry?: Entry;
}

export async function findMap(request: MapRequest, roots: readonly string[]): Promise<Found> {
  if (!isSafeMapName(request.name)) throw new MapError(`refusing the map name ${quoted(request.name)}`);
  if (request.game !== '' && !isSafeFolderName(request.game)) {
    throw new MapError(`refusing the game folder ${quoted(request.game)}`);
  }

  const folders = await gameFolders(request, roots);
  const unreadable: string[] = [];
  const wanted = [...request.paks, ...request.referencedPaks];
  const byChecksum = new Map<number, Found | undefined>();
  let first: Found | undefined;

  for await (const { found, checksum } of candidates(folders, foldName(request.name), unreadable)) {
    first ??= found;
    if (checksum !== undefined && !byChecksum.has(checksum)) byChecksum.set(checksum, found);
    // The search may end once no pk3 that is still to come could outrank what it has.
    const best = wanted.find((sum) => !byChecksum.has(sum) || byChecksum.get(sum));
    const settled = best === undefined ? first : byChecksum.get(best);
    if (settled) return settled;
  }

  const result = wanted.map((sum) => byChecksum.get(sum)).find((found) => found) ?? first;
  if (result) return result;
  const places = folders.length > 0 ? folders.join(', ') : `${roots.join(', ') || 'any folder'} (no game folder found)`;
  const skipped = unreadable.length > 0 ? `; could not read ${unreadable.join(', ')}` : '';
  throw new MapError(`maps/${request.name}.bsp is not in ${places}${skipped}`);
}

const isSafeMapName = (name: string): boolean =>
  name !== '' && name.length <= MAX_NAME && !/\.\.|^[/\\]|[:\p{Cc}]/u.test(name);

const isSafeFolderName = (name: string): boolean => isSafeMapName(name) && !/[/\\]|^\.$/.test(name);

const quoted = (name: string): string => `"${name.slice(0, MAX_NAME).replace(/[^ -~]/g, '?')}"`;

/** The folders that exist, highest precedence first. */
async function gameFolders(request: MapRequest, givenRoots: readonly string[]): Promise<string[]> {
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

/** Each loose copy of the map and each pk3, with or without it, in the engine's order. */
async function* candidates(
  folders: readonly string[],
  name: string,
  unreadable: string[],
): AsyncGenerator<{ found: Found | undefined; checksum?: number }> {
  for (const folder of folders) {
    yield { found: (await looseFile(folder, `maps/${name}.bsp`)) ?? (await looseFile(folder, `${name}.bsp`)) };
    for (const pak of inPakOrder(await namesIn(folder))) {
      const path = join(folder, pak);
      if (/dir$/i.test(pak)) {
        yield { found: await looseFile(path, `maps/${name}.bsp`) };
        continue;
      }
      const pk3 = (await isFile(path)) ? await listPk3(path).catch(() => undefined) : undefined;
      const entry = pk3?.maps.get(name);
      if (pk3) yield { found: entry && { path, entry }, checksum: pk3.checksum };
      else unreadable.push(path);
    }
  }
}

/** Descending, and by upper case, so that `_x` comes before `z`. */
function inPakOrder(names: readonly string[]): string[] {
  const key = (name: string): Buffer => Buffer.from(name.replace(/[a-z]/g, (letter) => letter.toUpperCase()));
  return names
    .filter((name) => /\.pk3(dir)?$/i.test(name))
    .map((name) => ({ name, key: key(name) }))
    .sort((a, b) => b.key.compare(a.key))
    .map(({ name }) => name);
}

/** Follows only names that the folders list, so no name from a server can lead outside them. */
async function looseFile(folder: string, relative: string): Promise<Found | undefined> {
  const [head, ...rest] = relative.split('/');
  for (const name of matching(await namesIn(folder), head)) {
    const path = join(folder, name);
    const found = rest.length > 0 ? await looseFile(path, rest.join('/')) : (await isFile(path)) && { path };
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
