import { open, readFile, stat } from 'node:fs/promises';
import { parse } from 'node:path';
import { checkLimit, MapLimit } from './limits';
import { readMap } from './parse';
import { endsAsPk3, foldName, listPk3, mapsIn, unpack } from './pk3';
import { Pk3Index } from './pk3-index';
import { type Found, Search } from './search';
import { runInSlices } from './steps';
import { type GameFile, type LoadedMap, MapError, type MapRequest, type ServerFiles } from './types';

const NAMES_IN_MESSAGE = 8;

/**
 * The game's files on this machine. Each of `roots` holds game folders, is a game folder, or holds maps. Keep one for
 * as long as the process runs: it reads each pk3 once, and again only when that has changed. It works in short slices,
 * and rejects with a MapError.
 */
export class GameFiles {
  private readonly index = new Pk3Index();

  constructor(private readonly roots: readonly string[]) {}

  /** The copy that the server plays on, as far as that can be told. */
  async loadMap(request: MapRequest): Promise<LoadedMap> {
    return load(await new Search(this.roots, this.index).findMap(request));
  }

  /** Any file by its path within a game folder, such as `vm/cgame.qvm`. Undefined if the game would find none. */
  read(name: string, server: ServerFiles, maxBytes: number): Promise<GameFile | undefined> {
    return this.reader(server)(name, maxBytes);
  }

  /** The same for many files in a row. Like the game between two maps, it does not look for new pk3s again. */
  reader(server: ServerFiles): (name: string, maxBytes: number) => Promise<GameFile | undefined> {
    const search = new Search(this.roots, this.index);
    return async (name, maxBytes) => {
      const found = await search.findFile(name, server);
      if (!found) return undefined;
      const source = sourceOf(found);
      return { bytes: await naming(source, () => bytesOf(found, maxBytes)), source, asOnServer: found.asOnServer };
    };
  }
}

/** For a single map: nothing is remembered. */
export function loadMap(request: MapRequest, roots: readonly string[]): Promise<LoadedMap> {
  return new GameFiles(roots).loadMap(request);
}

/** Reads a .bsp or a pk3, told apart by content. `name` picks one of several maps in a pk3. Rejects with a MapError. */
export async function loadMapFile(path: string, name?: string): Promise<LoadedMap> {
  return load(await naming(path, async () => ((await isZip(path)) ? pickFromPk3(path, name) : { path })));
}

function load(found: Found): Promise<LoadedMap> {
  const source = sourceOf(found);
  return naming(source, async () => {
    const bytes = await bytesOf(found, MapLimit.fileBytes);
    return { map: await runInSlices(readMap(bytes)), source };
  });
}

const sourceOf = ({ path, entry }: Found): string => (entry ? `${path}!${plain(entry.name)}` : path);

async function bytesOf({ path, entry }: Found, maxBytes: number): Promise<Buffer> {
  if (entry) return unpack(path, entry, maxBytes);
  checkLimit((await stat(path)).size, maxBytes, 'bytes');
  return readFile(path);
}

async function isZip(path: string): Promise<boolean> {
  const stats = await stat(path);
  if (!stats.isFile()) throw new MapError(stats.isDirectory() ? 'a folder, not a map' : 'not a regular file');
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(4)).finally(() => file.close());
  const start = buffer.toString('latin1');
  return start.startsWith('PK') || (start !== 'IBSP' && endsAsPk3(path));
}

async function pickFromPk3(path: string, name: string | undefined): Promise<Found> {
  const maps = mapsIn(await listPk3(path));
  const names = [...maps.keys()];
  if (names.length === 0) throw new MapError('the pk3 holds no map');
  const entry = maps.get(foldName(name ?? (names.length === 1 ? names[0] : parse(path).name)));
  if (entry) return { path, entry };

  const list = names.slice(0, NAMES_IN_MESSAGE).join(', ') + (names.length > NAMES_IN_MESSAGE ? ', …' : '');
  const problem = name === undefined ? `holds ${names.length} maps, so name one` : `does not hold ${name}, but`;
  throw new MapError(plain(`the pk3 ${problem}: ${list}`));
}

/** Puts the file's name before our own refusals and the system's. */
async function naming<T>(source: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    if (!(error instanceof MapError) && syscall === undefined) throw error;
    throw new MapError(`${source}: ${code === 'ENOENT' ? 'no such file' : message}`);
  }
}

/** Names in a pk3 are a stranger's text. */
const plain = (text: string): string => text.replace(/\p{Cc}/gu, '?');
