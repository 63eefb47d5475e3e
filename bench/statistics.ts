import { mean } from '../src/common';

/** How many in a hundred are true. */
export const percent = (flags: readonly boolean[]): number => mean(flags.map((flag) => (flag ? 100 : 0)));

/** NaN if there are no values. */
export function percentile(values: readonly number[], rank: number): number {
  return Float64Array.from(values).sort()[Math.ceil((rank / 100) * values.length) - 1] ?? NaN;
}
