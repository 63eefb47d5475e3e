import fc from 'fast-check';
import type { Visibility } from '../../src/frontier';

/** A PVS made from a rule, which holds if it holds either way round. A point's cell is its x. */
export function visibilityOf(clusterCount: number, rule: (a: number, b: number) => boolean): Visibility {
  const known = (cell: number) => cell >= 0 && cell < clusterCount;
  const sees = (a: number, b: number) => !known(a) || !known(b) || a === b || rule(a, b) || rule(b, a);
  const rows = Array.from({ length: clusterCount }, (_, a) => {
    const row = new Uint32Array(Math.ceil(clusterCount / 32));
    for (let b = 0; b < clusterCount; b++) if (sees(a, b)) row[b >> 5] |= 1 << b;
    return row;
  });
  return {
    clusterCount,
    hasData: true,
    sees,
    row: (cell) => rows[cell],
    clusterAt: ([x]) => (known(x) ? Math.floor(x) : -1),
    seesBox: (eye, mins) => sees(Math.floor(eye[0]), Math.floor(mins[0])),
  };
}

/** Cells in a line, each of which sees its two neighbours. */
export const corridor = (length: number) => visibilityOf(length, (a, b) => a + 1 === b);

/** Sparse and dense, joined and in pieces, and of sizes on both sides of a 32-bit word. */
export const anyVisibility = fc.integer({ min: 2, max: 70 }).chain((count) => {
  const cell = fc.nat(count - 1);
  const sightLines = fc.array(fc.tuple(cell, cell), { maxLength: 3 * count, size: 'max' });
  return sightLines.map((lines) => {
    const keys = new Set(lines.map(([a, b]) => a * count + b));
    return visibilityOf(count, (a, b) => keys.has(a * count + b));
  });
});

export const cellsOf = ({ clusterCount }: Visibility) => Array.from({ length: clusterCount }, (_, cell) => cell);
