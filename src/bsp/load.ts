import { open, readFile, stat } from 'node:fs/promises';
import { parse } from 'node:path';
import { checkLimit, MapLimit } from './limits';
import { readMap } from './parse';
import { foldName, listPk3, unpack } from './pk3';
import { findMap, type Found } from './search';
import { runInSlices } from './steps';
import { MapError, type LoadedMap, type MapRequest } from './types';

const NAMES_IN_MESSAGE = 8;

/**
 * Finds a server's map as the engine would, and reads it in short slices. Each of `roots` holds game folders, is a game
 * folder, or holds maps. Rejects with a MapError.
 */
export async function loadMap(request: MapRequest, roots: readonly string[]): Promise<LoadedMap> {
  return load(await findMap(request, roots));
}

/** Reads a .bsp or a pk3, told apart by content. `name` picks one of several maps in a pk3. Rejects with a MapError. */
export async function loadMapFile(path: string, name?: string): Promise<LoadedMap> {
  return load(await naming(path, async () => ((await isZip(path)) ? pickFromPk3(path, name) : { path })));
}

function load({ path, entry }: Found): Promise<LoadedMap> {
  const source = entry ? `${path}!${plain(entry.fileNameRaw.toString('latin1'))}` : path;
  return naming(source, async () => {
    const bytes = entry ? await unpack(path, entry) : await readLoose(path);
    return { map: await runInSlices(readMap(bytes)), source };
  });
}

async function readLoose(path: string): Promise<Buffer> {
  checkLimit((await stat(path)).size, MapLimit.fileBytes, 'bytes');
  return readFile(path);
}

async function isZip(path: string): Promise<boolean> {
  const stats = await stat(path);
  if (!stats.isFile()) throw new MapError(stats.isDirectory() ? 'a folder, not a map' : 'not a regular file');
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(2)).finally(() => file.close());
  return buffer.toString('latin1') === 'PK';
}

async function pickFromPk3(path: string, name: string | undefined): Promise<Found> {
  const { maps } = await listPk3(path);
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
