export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

export const mean = (values: readonly number[]): number => sum(values) / values.length;

/** How many in a hundred are true. */
export const percent = (flags: readonly boolean[]): number => mean(flags.map((flag) => (flag ? 100 : 0)));

/** NaN if there are no values. */
export function percentile(values: readonly number[], rank: number): number {
  return Float64Array.from(values).sort()[Math.ceil((rank / 100) * values.length) - 1] ?? NaN;
}
