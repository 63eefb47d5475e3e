import { openPromise, type Entry, type ZipFile } from 'yauzl';
import { checkLimit, MapLimit } from './limits';
import { md4 } from './md4';
import { runInSlices } from './steps';
import { MapError } from './types';

export interface Pk3 {
  readonly path: string;
  /** As in `sv_paks`. */
  readonly checksum: number;
  /** By `foldName` of the map's name. */
  readonly maps: ReadonlyMap<string, Entry>;
}

/** The engine ignores the case of ASCII letters, and takes either slash. */
export const foldName = (name: string): string =>
  name.replace(/[A-Z\\]/g, (letter) => (letter === '\\' ? '/' : letter.toLowerCase()));

/** Reads only the directory. */
export function listPk3(path: string): Promise<Pk3> {
  return withZip(path, async (zip) => {
    checkLimit(zip.entryCount, MapLimit.pk3Entries, 'entries');
    const crcs = Buffer.alloc(zip.entryCount * 4);
    let used = 0;
    const maps = new Map<string, Entry>();
    for await (const entry of zip.eachEntry()) {
      if (entry.uncompressedSize > 0) used = crcs.writeUInt32LE(entry.crc32, used);
      const name = /^maps\/(.+)\.bsp$/.exec(foldName(entry.fileNameRaw.toString('latin1')))?.[1];
      if (name !== undefined) maps.set(name, entry);
    }
    const digest = await runInSlices(md4(crcs.subarray(0, used)));
    return { path, checksum: digest.reduce((sum, word) => sum ^ word), maps };
  });
}

export function unpack(path: string, entry: Entry): Promise<Buffer> {
  return withZip(path, async (zip) => {
    checkLimit(entry.uncompressedSize, MapLimit.fileBytes, 'bytes');
    // yauzl fails the stream unless it holds exactly this many bytes.
    const bytes = Buffer.allocUnsafeSlow(entry.uncompressedSize);
    let used = 0;
    for await (const chunk of await zip.openReadStreamPromise(entry)) used += (chunk as Buffer).copy(bytes, used);
    return bytes;
  });
}

async function withZip<T>(path: string, use: (zip: ZipFile) => Promise<T>): Promise<T> {
  let zip: ZipFile | undefined;
  try {
    // Names stay bytes: none is ever used as a path, and one odd name must not hide the rest.
    zip = await openPromise(path, { autoClose: false, decodeStrings: false });
    return await use(zip);
  } catch (error) {
    throw error instanceof MapError ? error : new MapError(`unreadable pk3: ${(error as Error).message}`);
  } finally {
    zip?.close();
  }
}
