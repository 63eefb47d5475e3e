/** The first `textColumns` are aligned left, the others right. */
export function table(rows: readonly (readonly (string | number)[])[], textColumns = 1): string[] {
  const widths = rows[0].map((_, column) => rows.reduce((most, row) => Math.max(most, String(row[column]).length), 0));
  const padded = (cell: string | number, column: number): string =>
    column < textColumns ? String(cell).padEnd(widths[column]) : String(cell).padStart(widths[column]);
  return rows.map((row) => `  ${row.map(padded).join('   ')}`.trimEnd());
}

const isKnown = (value: number | null): value is number => Number.isFinite(value);

export const milliseconds = (value: number | null): string => (isKnown(value) ? `${value.toFixed(0)} ms` : 'none');
export const percent = (share: number | null, digits = 0): string =>
  isKnown(share) ? `${(100 * share).toFixed(digits)}%` : 'none';
export const kilobytes = (bytes: number): string => `${(bytes / 1000).toFixed(1)} kB`;

export const playerLabel = (name: string, clientNum: number | null): string =>
  clientNum === null ? '(never in the game)' : `${name} (${clientNum})`;

export const pairLabel = (pair: { watcher: number; mover: number; watcherName: string; moverName: string }): string =>
  `${playerLabel(pair.watcherName, pair.watcher)} sees ${playerLabel(pair.moverName, pair.mover)}`;

export const PAIR_HEADINGS = ['watcher sees mover', 'display lag', 'reaction', 'bad frames'];
