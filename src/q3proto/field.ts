import { copyTrajectory, copyVector, type Draft } from './copy';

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

/** One number within a record of type T. */
export interface Field<T> {
  readonly path: string;
  /** In bits, and negative for a signed integer. */
  readonly width: number;
  readonly get: (record: T) => number;
  /** Sets the field in a shallow copy of `base`, first copying whatever on its path the two still share. */
  readonly set: (draft: Draft<T>, base: T, value: number) => void;
}

/**
 * Compiles each path, which is always a literal of ours, into accessors. Code that walks the path by key is megamorphic,
 * and was the largest cost in decoding.
 */
export function defineFields<T>(rows: readonly (readonly [Path<T>, number])[]): readonly Field<T>[] {
  return rows.map(([path, width]) => {
    const steps = stepsOf(path);
    const unshare = steps.slice(1).map((next, depth) => {
      const branch = steps.slice(0, depth + 1).join('');
      const copy = next.startsWith('[') ? `copyVector(base${branch})` : `copyTrajectory(base${branch})`;
      return `if (draft${branch} === base${branch}) draft${branch} = ${copy};`;
    });
    const leaf = steps.join('');
    const get = compile<Field<T>['get']>(`(record) => record${leaf}`);
    const set = compile<Field<T>['set']>(`(draft, base, value) => { ${unshare.join(' ')} draft${leaf} = value; }`);
    return { path, width, get, set };
  });
}

const stepsOf = (path: string): string[] => path.split('.').map((key) => (/^\d/.test(key) ? `[${key}]` : `.${key}`));

/**
 * Two records' fields side by side, good until the next `load`. One compiled function fetches them all: a call for each
 * field was most of the cost of a snapshot, which the sidecar writes for every frame.
 */
export class Comparison<T> {
  readonly base: Float64Array;
  readonly values: Float64Array;
  private readonly fetch: (record: T, into: Float64Array) => void;

  constructor(fields: readonly Field<T>[]) {
    this.base = new Float64Array(fields.length);
    this.values = new Float64Array(fields.length);
    const lines = fields.map(({ path }, i) => `into[${i}] = record${stepsOf(path).join('')};`);
    this.fetch = compile(`(record, into) => { ${lines.join(' ')} }`);
  }

  /** Returns how many fields a delta has to list: all up to the last one that differs. */
  load(base: T, record: T): number {
    if (base === record) return 0;
    this.fetch(base, this.base);
    this.fetch(record, this.values);
    let count = this.values.length;
    while (count > 0 && this.base[count - 1] === this.values[count - 1]) count--;
    return count;
  }
}

function compile<Accessor>(source: string): Accessor {
  // eslint-disable-next-line @typescript-eslint/no-implied-eval
  const link = new Function('copyTrajectory', 'copyVector', `return ${source}`) as (...copiers: unknown[]) => Accessor;
  return link(copyTrajectory, copyVector);
}
