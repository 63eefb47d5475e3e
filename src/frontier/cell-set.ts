// Looked up once: a global costs a slow call in a sandbox such as jest's.
const { clz32, imul } = Math;

export interface CellSet {
  readonly size: number;
  has(cell: number): boolean;
}

/** A set of cells laid out like a PVS row: cell c is bit `c & 31` of word `c >> 5`. */
export class CellBits implements CellSet {
  readonly words: Int32Array;

  constructor(cellCount: number) {
    this.words = new Int32Array(Math.ceil(cellCount / 32));
  }

  static full(cellCount: number): CellBits {
    const set = new CellBits(cellCount);
    set.words.fill(-1);
    if (cellCount & 31) set.words[cellCount >> 5] = ~(-1 << cellCount);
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

  addAll(other: CellBits): void {
    for (let i = 0; i < this.words.length; i++) this.words[i] |= other.words[i];
  }

  /** Removes the cells that are also in `other`, and returns them in rising order. */
  extract(other: CellBits): number[] {
    const cells = [];
    for (let i = 0; i < this.words.length; i++) {
      for (let bits = this.words[i] & other.words[i]; bits !== 0; bits &= bits - 1) {
        cells.push(i * 32 + 31 - clz32(bits & -bits));
      }
      this.words[i] &= ~other.words[i];
    }
    return cells;
  }
}

export function bitCount(word: number): number {
  const pairs = (word - ((word >>> 1) & 0x55555555)) | 0;
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
