import { copyTrajectory, type Draft } from './copy';
import type { Trajectory } from './types';

/** In place of a width. */
export const FLOAT = 0;

/** The dotted path of each number within T, such as `pos.trBase.0`. */
type Path<T> = {
  [Key in keyof T & string]: T[Key] extends number
    ? Key
    : T[Key] extends readonly number[]
      ? `${Key}.${number}`
      : `${Key}.${Path<T[Key]>}`;
}[keyof T & string];

type Branch = Record<string | number, unknown>;

/** One number within a record of type T. */
export class Field<T> {
  private readonly branches: readonly string[];
  private readonly leaf: string | number;

  /** `width` is in bits, and negative for a signed integer. */
  constructor(
    readonly path: string,
    readonly width: number,
  ) {
    const keys = path.split('.');
    const leaf = keys[keys.length - 1];
    this.branches = keys.slice(0, -1);
    this.leaf = /^\d/.test(leaf) ? Number(leaf) : leaf;
  }

  get(record: T): number {
    let branch = record as Branch;
    for (const key of this.branches) branch = branch[key] as Branch;
    return branch[this.leaf] as number;
  }

  /** Sets the field in a shallow copy of `base`, first copying whatever on its path the two still share. */
  set(draft: Draft<T>, base: T, value: number): void {
    let branch = draft as Branch;
    let shared = base as Branch;
    for (const key of this.branches) {
      shared = shared[key] as Branch;
      const own = branch[key];
      branch = (own === shared ? (branch[key] = copyBranch(shared)) : own) as Branch;
    }
    branch[this.leaf] = value;
  }
}

function copyBranch(branch: unknown): unknown {
  return Array.isArray(branch) ? branch.slice() : copyTrajectory(branch as Trajectory);
}

export function defineFields<T>(rows: readonly (readonly [Path<T>, number])[]): readonly Field<T>[] {
  return rows.map(([path, width]) => new Field<T>(path, width));
}

/** How many fields a delta has to list: all up to the last one that differs. */
export function countToLastChange<T>(fields: readonly Field<T>[], base: T, record: T): number {
  if (base === record) return 0;
  let count = fields.length;
  while (count > 0 && fields[count - 1].get(base) === fields[count - 1].get(record)) count--;
  return count;
}
