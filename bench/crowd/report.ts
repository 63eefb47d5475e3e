export interface Verdict {
  readonly met: boolean;
  readonly text: string;
}

export function conclude(sections: readonly string[], verdicts: readonly Verdict[]): void {
  const lines = verdicts.map(({ met, text }) => `${met ? 'met   ' : 'MISSED'}  ${text}`);
  console.log([...sections, lines.join('\n')].join('\n\n'));
  if (verdicts.some(({ met }) => !met)) process.exitCode = 1;
}

/** NaN if there are no values. */
export function percentile(values: readonly number[], percent: number): number {
  return Float64Array.from(values).sort()[Math.ceil((percent / 100) * values.length) - 1] ?? NaN;
}

export function fail(error: Error): void {
  console.error(error.message);
  process.exitCode = 1;
}
