import { checkLimit } from './limits';
import type { Steps } from './steps';
import type { Vec3 } from '../common';
import { length, subtract } from './float32';
import { midpoint } from './geometry';

/** The engine's limit on a side of the grid. */
export const MAX_GRID_SIDE = 129;
/** A curve that strays less than this from its chord collides as the chord. */
const FLAT_ENOUGH = 16;
const SAME_POINT = 0.1;

type Column = readonly Vec3[];

/** The coarse mesh that a curved patch collides as. A closed direction joins its last points to its first. */
export interface Grid {
  /** Indexed [i][j]. */
  readonly points: readonly Column[];
  readonly closedI: boolean;
  readonly closedJ: boolean;
}

/** `columns` are the control points of quadratic Bézier spans that share their ends. */
export function* subdivide(columns: readonly Column[]): Steps<Grid> {
  const rows = transposed(yield* refine(columns));
  return { points: yield* refine(rows), closedI: isClosed(rows), closedJ: isClosed(columns) };
}

function* refine(columns: readonly Column[]): Steps<Column[]> {
  const refined = [columns[0]];
  const pending = columns.slice(1).reverse();
  while (pending.length > 0) {
    checkLimit(refined.length + pending.length, MAX_GRID_SIDE, 'columns in a patch');
    const start = refined[refined.length - 1];
    const [end, control] = pending.splice(-2);
    const [first, second] = [between(start, control), between(control, end)];
    const middle = between(first, second);
    const chord = between(start, end);
    if (middle.every((point, row) => length(subtract(point, chord[row])) < FLAT_ENOUGH)) refined.push(end);
    else pending.push(end, second, middle, first);
    yield;
  }

  const distinct = [refined[0]];
  for (const column of refined) if (!coincide(column, distinct[distinct.length - 1])) distinct.push(column);
  return distinct;
}

const between = (a: Column, b: Column): Column => a.map((point, row) => midpoint(point, b[row]));
const transposed = (columns: readonly Column[]): Column[] => columns[0].map((_, row) => columns.map((c) => c[row]));
const isClosed = (columns: readonly Column[]): boolean => coincide(columns[0], columns[columns.length - 1]);

const coincide = (a: Column, b: Column): boolean =>
  a.every((point, row) => subtract(point, b[row]).every((gap) => Math.abs(gap) <= SAME_POINT));
