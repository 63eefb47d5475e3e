import type { Visibility } from '../bsp';
import { bitCount, type CellBits } from './cell-set';

const SKETCH_WORDS = 8;

/** The PVS in the form that growing a frontier reads fastest. It takes less room than the matrix on real maps. */
export class PackedPvs {
  readonly cellCount: number;
  /** The rows without their empty words. A cell's are those from `starts[cell]` up to `starts[cell + 1]`. */
  private readonly words: Int32Array;
  private readonly starts: Int32Array;
  /** Where each word stands in its row. */
  private readonly places: Uint16Array;
  /** Of each row, at most 256 evenly spaced bits. */
  private readonly sketches: Int32Array;

  constructor(visibility: Visibility) {
    this.cellCount = visibility.clusterCount;
    const rows = Array.from({ length: this.cellCount }, (_, cell) => visibility.row(cell));
    this.words = new Int32Array(rows.reduce((sum, row) => sum + filledWords(row), 0));
    this.starts = new Int32Array(this.cellCount + 1);
    this.places = new Uint16Array(this.words.length);
    this.sketches = new Int32Array(this.cellCount * SKETCH_WORDS);
    rows.forEach((row, cell) => {
      this.pack(cell, row);
      this.sketch(cell, row);
    });
  }

  addSeen(cell: number, to: CellBits): void {
    const { words, places } = this;
    const target = to.words;
    for (let i = this.starts[cell], end = this.starts[cell + 1]; i < end; i++) target[places[i]] |= words[i];
  }

  deleteSeen(cell: number, from: CellBits): void {
    const { words, places } = this;
    const target = from.words;
    for (let i = this.starts[cell], end = this.starts[cell + 1]; i < end; i++) target[places[i]] &= ~words[i];
  }

  /** How unlike two cells' views are: the number of bits in which their sketches differ. */
  difference(a: number, b: number): number {
    const { sketches } = this;
    let count = 0;
    for (let i = 0; i < SKETCH_WORDS; i++) {
      count += bitCount(sketches[a * SKETCH_WORDS + i] ^ sketches[b * SKETCH_WORDS + i]);
    }
    return count;
  }

  private pack(cell: number, row: Uint32Array): void {
    let end = this.starts[cell];
    for (let place = 0; place < row.length; place++) {
      if (row[place] === 0) continue;
      this.words[end] = row[place];
      this.places[end++] = place;
    }
    this.starts[cell + 1] = end;
  }

  private sketch(cell: number, row: Uint32Array): void {
    const { sketches, cellCount } = this;
    const stride = Math.ceil(row.length / SKETCH_WORDS);
    for (let bit = 0, seen = 0; seen < cellCount; bit++, seen += stride) {
      sketches[cell * SKETCH_WORDS + (bit >> 5)] |= ((row[seen >> 5] >>> seen) & 1) << bit;
    }
  }
}

function filledWords(row: Uint32Array): number {
  let count = 0;
  for (let place = 0; place < row.length; place++) if (row[place] !== 0) count++;
  return count;
}
