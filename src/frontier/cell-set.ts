export interface CellSet {
  readonly size: number;
  has(cell: number): boolean;
}

/** A set of cells laid out like a PVS row: cell c is bit `c & 31` of word `c >> 5`. */
export class CellBits implements CellSet {
  readonly words: Uint32Array;

  constructor(cellCount: number) {
    this.words = new Uint32Array(Math.ceil(cellCount / 32));
  }

  static full(cellCount: number): CellBits {
    const set = new CellBits(cellCount);
    set.words.fill(0xffffffff);
    if (cellCount & 31) set.words[cellCount >> 5] = 2 ** (cellCount & 31) - 1;
    return set;
  }

  get size(): number {
    let size = 0;
    for (let i = 0; i < this.words.length; i++) size += bitCount(this.words[i]);
    return size;
  }

  has(cell: number): boolean {
    return cell >>> 5 < this.words.length && (this.words[cell >>> 5] & (1 << cell)) !== 0;
  }

  add(cell: number): void {
    this.words[cell >>> 5] |= 1 << cell;
  }

  delete(cell: number): void {
    this.words[cell >>> 5] &= ~(1 << cell);
  }

  addAll(row: Uint32Array): void {
    const { words } = this;
    for (let i = 0; i < words.length; i++) words[i] |= row[i];
  }

  deleteAll(row: Uint32Array): void {
    const { words } = this;
    for (let i = 0; i < words.length; i++) words[i] &= ~row[i];
  }

  /** The cells that are also in `row`, in rising order. */
  sharedWith(row: Uint32Array): number[] {
    const cells = [];
    for (let i = 0; i < this.words.length; i++) {
      for (let bits = this.words[i] & row[i]; bits !== 0; bits &= bits - 1) {
        cells.push(i * 32 + 31 - Math.clz32(bits & -bits));
      }
    }
    return cells;
  }
}

export function differingBits(a: Uint32Array, b: Uint32Array): number {
  let count = 0;
  for (let i = 0; i < a.length; i++) count += bitCount(a[i] ^ b[i]);
  return count;
}

function bitCount(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
