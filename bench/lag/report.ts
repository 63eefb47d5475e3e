import { align } from '../table';
import type { Case, Target } from './cases';
import { type Figure, FIGURES, type Figures, namesIn, show } from './figures';

export type Results = ReadonlyMap<string, Figures>;

/** The columns of each table. It has a row for every case that has its first column. */
const TABLES: readonly (readonly Figure[])[] = [
  ['reactionMs', 'displayLagMs', 'badPercent', 'keyChanges', 'serverDelayMs', 'peerDelayMs', 'stolenPercent'],
  [
    'packetsPerSecond',
    'serverBytesPerSecond',
    'evenUsercmdPercent',
    'clientCpuPercent',
    'proxyCpuPercent',
    'residentMiB',
  ],
  ['estimateErrorMs'],
  ['firstPoseMs'],
  ['fallbackMs', 'recoveryMs', 'jumps', 'freezes'],
];

export function oneLine(figures: Figures): string {
  return namesIn(figures)
    .map((name) => `${FIGURES[name].label} ${show(name, figures[name])}`)
    .join(', ');
}

export function tables(results: Results): string[] {
  return TABLES.flatMap((table) => {
    const columns = (Object.keys(FIGURES) as Figure[]).filter((name) => table.includes(name));
    const rows = [...results]
      .filter(([, figures]) => table[0] in figures)
      .map(([name, figures]) => [name, ...columns.map((column) => show(column, figures[column]))]);
    return rows.length > 0 ? [align([['case', ...columns.map((name) => FIGURES[name].label)], ...rows], 1)] : [];
  });
}

interface Verdict {
  readonly outcome: 'met' | 'MISSED' | 'no baseline';
  readonly row: readonly string[];
}

function judge(name: string, { figure, atMost, under, relative }: Target, results: Results): Verdict {
  const value = results.get(name)?.[figure] ?? NaN;
  const base = relative && results.get(relative.baseline)?.[relative.figure ?? figure];
  const limits: { text: string; met: boolean }[] = [];
  if (atMost !== undefined) limits.push({ text: `at most ${atMost}`, met: value <= atMost });
  if (under !== undefined) limits.push({ text: `under ${under}`, met: value < under });
  if (relative && base !== undefined) {
    const limit = relative.times * base;
    const ratio = base > 0 ? `; is ${(value / base).toFixed(3)}` : '';
    const text = `at most ${show(figure, limit)} (${relative.times} of ${relative.figure ? FIGURES[relative.figure].label : relative.baseline}${ratio})`;
    limits.push({ text, met: value <= limit });
  }
  const outcome = limits.some(({ met }) => met) ? 'met' : relative && base === undefined ? 'no baseline' : 'MISSED';
  const row = [outcome, name, FIGURES[figure].label, show(figure, value), limits.map(({ text }) => text).join(', or ')];
  return { outcome, row };
}

export function verdicts(cases: readonly Case[], results: Results): { text: string; missed: number } {
  const all = cases.flatMap(({ name, targets = [] }) => targets.map((target) => judge(name, target, results)));
  const rows = [['verdict', 'case', 'figure', 'value', 'target'], ...all.map(({ row }) => row)];
  return { text: align(rows, rows[0].length), missed: all.filter(({ outcome }) => outcome === 'MISSED').length };
}
