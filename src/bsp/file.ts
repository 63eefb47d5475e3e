import type { Layout } from 'buffer-layout';
import { Format, type LumpName, type LumpRecord } from './format';
import { broken, checkLimit, MapLimit } from './limits';
import type { Steps } from './steps';
import { MapError } from './types';

const RECORDS_PER_STEP = 8;

/** The records of one lump. Every access is checked. */
export class Lump<T> {
  readonly count: number;

  constructor(
    private readonly name: string,
    private readonly layout: Layout<T>,
    private readonly bytes: Buffer,
  ) {
    this.count = bytes.length / layout.span;
    if (!Number.isInteger(this.count)) throw broken(`the ${name} lump ends within a record`);
    checkLimit(this.count, MapLimit.records, name);
  }

  /** Returns `first`. */
  check(first: number, count = 1): number {
    if (count === 0 || (count > 0 && first >= 0 && first + count <= this.count)) return first;
    throw broken(
      `${count === 1 ? 'index' : `a range of ${count} from`} ${first} is outside its ${this.count} ${this.name}`,
    );
  }

  at(index: number): T {
    return this.layout.decode(this.bytes, this.check(index) * this.layout.span);
  }

  *each(visit: (record: T, index: number) => void): Steps<void> {
    for (let index = 0; index < this.count; index++) {
      visit(this.at(index), index);
      if (index % RECORDS_PER_STEP === 0) yield;
    }
  }
}

/** A file whose header is sound. What is built from it must copy, so that the file can be freed. */
export class BspFile {
  private readonly extents: readonly { offset: number; length: number }[];

  constructor(private readonly file: Buffer) {
    checkLimit(file.length, MapLimit.fileBytes, 'bytes');
    checkKind(file);
    if (file.length < Format.header.span) throw broken('the file ends within its header');
    this.extents = Format.header.decode(file).lumps;
  }

  bytes(name: LumpName): Buffer {
    const { offset, length } = this.extents[Format.lumpNames.indexOf(name)];
    if (length === 0) return Buffer.alloc(0);
    if (offset < 0 || length < 0 || offset + length > this.file.length) {
      throw broken(`the ${name} lump lies outside the file, which may be cut off`);
    }
    return this.file.subarray(offset, offset + length);
  }

  lump<Name extends LumpName>(name: Name): Lump<LumpRecord<Name>> {
    return new Lump(name, Format.lumps[name] as Layout<LumpRecord<Name>>, this.bytes(name));
  }
}

/** By magic, or by magic and version. The oldest formats begin with a bare version number. */
const OTHER_GAMES = new Map([
  ['\x1d\0\0\0', 'Quake'],
  ['BSP2', 'Quake'],
  ['\x1e\0\0\0', 'Half-Life'],
  ['IBSP 38', 'Quake II'],
  ['IBSP 4', 'Call of Duty 2'],
  ['IBSP 59', 'Call of Duty'],
  ['VBSP', 'the Source engine'],
  ['RBSP', 'Jedi Knight or Soldier of Fortune II'],
  ['FBSP', 'Warsow'],
]);

function checkKind(file: Buffer): void {
  if (file.length === 0) throw new MapError('not a map: the file is empty');
  const magic = file.toString('latin1', 0, 4);
  const version = file.length >= 8 ? file.readInt32LE(4) : Format.version;
  if (magic === Format.magic && (version === Format.version || version === Format.quakeLiveVersion)) return;

  const game = OTHER_GAMES.get(magic) ?? OTHER_GAMES.get(`${magic} ${version}`) ?? 'another game';
  if (magic === Format.magic) {
    throw new MapError(`a map for ${game} (IBSP version ${version}), not for Quake III (version ${Format.version})`);
  }
  if (OTHER_GAMES.has(magic)) throw new MapError(`a map for ${game}, not for Quake III`);
  throw new MapError(`not a map: the file does not begin with ${Format.magic}`);
}
