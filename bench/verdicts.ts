export interface Verdict {
  readonly met: boolean;
  readonly text: string;
}

export function conclude(sections: readonly string[], verdicts: readonly Verdict[]): void {
  const lines = verdicts.map(({ met, text }) => `${met ? 'met   ' : 'MISSED'}  ${text}`);
  console.log([...sections, lines.join('\n')].join('\n\n'));
  if (verdicts.some(({ met }) => !met)) process.exitCode = 1;
}

export function fail(error: Error): void {
  console.error(error.message);
  process.exitCode = 1;
}
