import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { type Entry, listPk3 } from './pk3';
import { runInSlices, type Steps } from './steps';
import { MapError } from './types';

/** So many files are asked after at once: enough to hide the wait for each, and no long turn of the event loop. */
const STAT_BATCH = 32;

/** Names are kept as hashes, so that a million entries take 4 MB. */
interface Summary {
  readonly checksums: readonly number[];
  readonly nameHashes: Int32Array;
}

/** One version of one file. It is read when it is first asked about. */
export class IndexedPk3 {
  private summary: Promise<Summary | undefined> | undefined;

  constructor(
    readonly path: string,
    readonly stamp: string,
  ) {}

  /** `name` is folded. Undefined if the file cannot be read. */
  async lookUp(name: string): Promise<{ checksums: readonly number[]; entry?: Entry } | undefined> {
    const summary = await (this.summary ??= this.summarize());
    if (!summary?.nameHashes.includes(hashOf(name))) return summary;
    const pk3 = await listPk3(this.path).catch(() => undefined);
    return pk3 && { checksums: pk3.checksums, entry: pk3.entries.get(name) };
  }

  private async summarize(): Promise<Summary | undefined> {
    try {
      const { checksums, entries } = await listPk3(this.path);
      return { checksums, nameHashes: await runInSlices(hashesOf(entries)) };
    } catch (error) {
      // A damaged file stays so. One that the system withholds, as during a virus scan, is tried again.
      if (!(error instanceof MapError)) this.summary = undefined;
      return undefined;
    }
  }
}

/** Remembers what pk3 files hold, for as long as they stay the same. */
export class Pk3Index {
  private readonly byFolder = new Map<string, Map<string, IndexedPk3>>();

  /** Those of `names` that are regular files, as they are at this moment. It forgets the folder's others. */
  async refresh(folder: string, names: readonly string[]): Promise<ReadonlyMap<string, IndexedPk3>> {
    const known = this.byFolder.get(folder) ?? new Map<string, IndexedPk3>();
    this.byFolder.set(folder, known);
    const present = new Map<string, IndexedPk3>();
    const visit = async (name: string): Promise<void> => {
      const path = join(folder, name);
      const stamp = await stampOf(path);
      if (stamp === undefined) return;
      if (known.get(name)?.stamp !== stamp) known.set(name, new IndexedPk3(path, stamp));
      present.set(name, known.get(name)!);
    };
    for (let at = 0; at < names.length; at += STAT_BATCH)
      await Promise.all(names.slice(at, at + STAT_BATCH).map(visit));
    for (const name of known.keys()) if (!present.has(name)) known.delete(name);
    return present;
  }
}

/** The change time tells of a copy that kept the size and the date. Opening a pipe or a device could wait for ever. */
async function stampOf(path: string): Promise<string | undefined> {
  const stats = await stat(path).catch(() => undefined);
  return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : undefined;
}

function* hashesOf(entries: ReadonlyMap<string, Entry>): Steps<Int32Array> {
  const hashes = new Int32Array(entries.size);
  let used = 0;
  for (const name of entries.keys()) {
    hashes[used++] = hashOf(name);
    yield;
  }
  return hashes;
}

/** FNV-1a. A collision costs one reading of a directory. */
function hashOf(name: string): number {
  let hash = 0x811c9dc5 | 0;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193);
  return hash;
}
