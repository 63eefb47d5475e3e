// A caller in JavaScript has no compiler, and a misspelt option would quietly give the result of another experiment.

import { inspect } from 'node:util';

/** Throws unless the value will do. `name` is what the caller knows it by. */
export type Check = (value: unknown, name: string) => void;

export const check =
  (what: string, holds: (value: unknown) => boolean): Check =>
  (value, name) => {
    if (!holds(value)) throw new Error(`${name} must be ${what}, and is ${inspect(value, { depth: 1 })}`);
  };

export const numberIn = (low: number, high: number): Check =>
  check(`a number from ${low} to ${high}`, (value) => typeof value === 'number' && value >= low && value <= high);

export const finite = check('a number', Number.isFinite);
export const text = check('a string', (value) => typeof value === 'string');
export const boolean = check('true or false', (value) => typeof value === 'boolean');

export const oneOf = (names: readonly string[]): Check =>
  check(`one of ${names.join(', ')}`, (value) => names.includes(value as string));

export const functionOr = (names: readonly string[]): Check =>
  check(
    `a function or one of ${names.join(', ')}`,
    (value) => typeof value === 'function' || names.includes(value as string),
  );

export const listOf =
  (item: Check, least = 0, most = Infinity): Check =>
  (value, name) => {
    const length = most === Infinity ? '' : ` of ${least === most ? most : `${least} to ${most}`}`;
    check(`an array${length}`, (list) => Array.isArray(list) && list.length >= least && list.length <= most)(
      value,
      name,
    );
    for (const [i, each] of (value as unknown[]).entries()) item(each, `${name}[${i}]`);
  };

const plainObject = check(
  'an object',
  (value) => typeof value === 'object' && value !== null && !Array.isArray(value) && !('then' in value),
);

/** A key whose value is undefined counts as left out. */
export const objectOf =
  <T>(checks: Record<keyof T, Check>, required: readonly (keyof T)[] = []): Check =>
  (value, name) => {
    plainObject(value, name);
    const given = value as Record<string, unknown>;
    const stray = Object.keys(given).find((key) => !Object.hasOwn(checks, key));
    if (stray !== undefined) throw new Error(`${name} has no ${stray}, but: ${Object.keys(checks).join(', ')}`);
    for (const key of Object.keys(checks) as (keyof T & string)[]) {
      if (given[key] !== undefined || required.includes(key)) checks[key](given[key], `${name}.${key}`);
    }
  };
