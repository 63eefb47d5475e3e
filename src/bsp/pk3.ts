// A pk3 is a zip archive (PKWARE's APPNOTE, section 4.3), read here as leniently as the engines read it: they ignore
// flags, extra fields, comments and CRCs, and whatever lies around the archive. Zip libraries refuse such files, and a
// pk3 is known by a checksum of exactly the entries that the engine gets to see.

import { type FileHandle, open } from 'node:fs/promises';
import { constants, createInflateRaw } from 'node:zlib';
import { blob, struct, u16, u32 } from 'buffer-layout';
import { checkLimit, MapLimit } from './limits';
import { md4 } from './md4';
import { runInSlices, type Steps } from './steps';
import { MapError } from './types';

export interface Entry {
  /** A stranger's text, never used as a path. */
  readonly name: string;
  readonly method: number;
  readonly crc: number;
  readonly packedSize: number;
  readonly size: number;
  /** Of its local header, in the file. */
  readonly position: number;
}

export interface Pk3 {
  readonly path: string;
  /** As in `sv_paks`: ioquake3's, and then Quake3e's if that leaves out entries which it cannot unpack. */
  readonly checksums: readonly number[];
  /** By `foldName`. Of two with one name, the later counts. */
  readonly entries: ReadonlyMap<string, Entry>;
}

type Fields<Name extends string> = Record<Name, number>;
type Sizes = 'method' | 'crc' | 'packedSize' | 'size' | 'nameBytes' | 'extraBytes';

const SIZES = [u16('method'), blob(4), u32('crc'), u32('packedSize'), u32('size'), u16('nameBytes'), u16('extraBytes')];
const LocalHeader = struct<Fields<'signature' | 'flags' | Sizes>>([u32('signature'), blob(2), u16('flags'), ...SIZES]);
const DirectoryHeader = struct<Fields<'signature' | Sizes | 'commentBytes' | 'offset'>>([
  u32('signature'),
  blob(6),
  ...SIZES,
  u16('commentBytes'),
  blob(8),
  u32('offset'),
]);
const EndRecord = struct<Fields<'count' | 'size' | 'offset'>>([blob(10), u16('count'), u32('size'), u32('offset')]);

const LOCAL_SIGNATURE = 0x04034b50;
const DIRECTORY_SIGNATURE = 0x02014b50;
const END_SIGNATURE = 'PK\x05\x06';
/** The engines look this far from the end of the file. */
const END_SEARCH_BYTES = 0xffff;
const SIZES_FOLLOW_DATA = 8;
const STORED = 0;
const DEFLATED = 8;

/** The engine ignores the case of ASCII letters, and takes either slash. */
export const foldName = (name: string): string =>
  name.replace(/[A-Z\\]/g, (letter) => (letter === '\\' ? '/' : letter.toLowerCase()));

/** By `foldName` of the map's name. */
export function mapsIn({ entries }: Pk3): Map<string, Entry> {
  const maps = new Map<string, Entry>();
  for (const [path, entry] of entries) {
    const name = /^maps\/(.+)\.bsp$/.exec(path)?.[1];
    if (name !== undefined) maps.set(name, entry);
  }
  return maps;
}

/** Whether a file ends as an archive does, whatever it begins with. */
export const endsAsPk3 = (path: string): Promise<boolean> =>
  withFile(path, async (file) => (await findEnd(file)) !== undefined);

/** Reads only the directory. */
export function listPk3(path: string): Promise<Pk3> {
  return withFile(path, async (file) => {
    const end = await findEnd(file);
    if (!end) throw unreadable('it has no directory at its end, so it is cut off or no zip archive');
    const start = end.position - end.size;
    if (start < end.offset) throw unreadable('its directory is not where it should be');
    checkLimit(end.size, MapLimit.pk3DirectoryBytes, 'bytes of directory');
    const directory = await readAt(file, start, end.size);
    const listed = await runInSlices(readDirectory(directory, end.count, start - end.offset));
    if (listed.entries.size === 0 && end.count > 0) throw unreadable('its directory is damaged, or in zip64 format');
    return { path, ...listed };
  });
}

/** At most the size that the directory states: the engines neither read further nor mind getting less. */
export function unpack(path: string, entry: Entry, maxBytes: number = MapLimit.fileBytes): Promise<Buffer> {
  return withFile(path, async (file) => {
    checkLimit(entry.size, maxBytes, 'bytes');
    if (!canUnpack(entry)) throw unreadable(`the game cannot unpack compression method ${entry.method}`);
    const start = await dataPosition(file, entry);
    if (entry.method === STORED) return readAt(file, start, Math.min(entry.size, entry.packedSize));
    return inflate(file, start, entry);
  });
}

async function findEnd(file: FileHandle): Promise<Fields<'position' | 'count' | 'size' | 'offset'> | undefined> {
  const { size } = await file.stat();
  const from = Math.max(0, size - END_SEARCH_BYTES);
  const tail = await readAt(file, from, size - from);
  const at = tail.lastIndexOf(END_SIGNATURE, undefined, 'latin1');
  if (at < 0 || at + EndRecord.span > tail.length) return undefined;
  return { ...EndRecord.decode(tail, at), position: from + at };
}

/** What comes before a damaged header still counts. */
function* readDirectory(directory: Buffer, count: number, bytesBefore: number): Steps<Omit<Pk3, 'path'>> {
  const all: Entry[] = [];
  const entries = new Map<string, Entry>();
  for (let at = 0; all.length < count && at + DirectoryHeader.span <= directory.length;) {
    const header = DirectoryHeader.decode(directory, at);
    if (header.signature !== DIRECTORY_SIGNATURE) break;
    at += DirectoryHeader.span;
    const [name] = directory.toString('latin1', at, at + header.nameBytes).split('\0', 1);
    at += header.nameBytes + header.extraBytes + header.commentBytes;
    const { method, crc, packedSize, size, offset } = header;
    const entry = { name, method, crc, packedSize, size, position: bytesBefore + offset };
    all.push(entry);
    entries.set(foldName(name), entry);
    yield;
  }
  const checksums = [yield* checksumOf(all)];
  if (!all.every(canUnpack)) checksums.push(yield* checksumOf(all.filter(canUnpack)));
  return { checksums, entries };
}

function* checksumOf(entries: readonly Entry[]): Steps<number> {
  const crcs = Buffer.alloc(entries.length * 4);
  let used = 0;
  for (const { size, crc } of entries) if (size > 0) used = crcs.writeUInt32LE(crc, used);
  return (yield* md4(crcs.subarray(0, used))).reduce((sum, word) => sum ^ word);
}

async function dataPosition(file: FileHandle, { position, size }: Entry): Promise<number> {
  const bytes = await readAt(file, position, LocalHeader.span);
  const header = bytes.length === LocalHeader.span ? LocalHeader.decode(bytes) : undefined;
  if (header?.signature !== LOCAL_SIGNATURE) throw unreadable('the entry is not where its directory says');
  if (header.size !== size && !(header.flags & SIZES_FOLLOW_DATA)) {
    throw unreadable(`the entry has ${header.size} bytes by its header and ${size} by the directory`);
  }
  return position + LocalHeader.span + header.nameBytes + header.extraBytes;
}

async function inflate(file: FileHandle, start: number, { packedSize, size }: Entry): Promise<Buffer> {
  checkLimit(packedSize, MapLimit.fileBytes, 'packed bytes');
  // The stream need not have a last block.
  const inflater = createInflateRaw({ finishFlush: constants.Z_SYNC_FLUSH }).end(await readAt(file, start, packedSize));
  const bytes = Buffer.allocUnsafeSlow(size);
  let used = 0;
  try {
    for await (const chunk of inflater) {
      used += (chunk as Buffer).copy(bytes, used);
      if (used === size) break;
    }
  } catch (error) {
    throw unreadable(`the entry is damaged (${(error as Error).message})`);
  }
  return bytes.subarray(0, used);
}

async function readAt(file: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafeSlow(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}

async function withFile<T>(path: string, use: (file: FileHandle) => Promise<T>): Promise<T> {
  const file = await open(path);
  return use(file).finally(() => file.close());
}

const canUnpack = ({ method }: Entry): boolean => method === STORED || method === DEFLATED;

const unreadable = (why: string): MapError => new MapError(`unreadable pk3: ${why}`);
