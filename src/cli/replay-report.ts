import type { Lag } from '../lag';
import type { ConnectionResult, ReplayResult } from '../replay';

/** A figure that could not be measured is null. */
const rounded = (value: number, digits: number): number | null =>
  Number.isFinite(value) ? +value.toFixed(digits) : null;

export function replayJson({ connections, pairs }: ReplayResult): string {
  const lagOf = ({ displayLagMs, reactionMs }: Lag): object => ({
    displayLagMs: rounded(displayLagMs, 1),
    reactionMs: rounded(reactionMs, 1),
  });
  const report = {
    connections: connections.map(({ clientNum = null, counters, violations }) => {
      const { realSnapshots, insertedSnapshots, meshPacketsSent } = counters;
      return { clientNum, realSnapshots, insertedSnapshots, meshPacketsSent, violations };
    }),
    pairs: pairs.map(({ watcher, mover, plain, meshed }) => ({
      watcher: watcher.clientNum,
      mover: mover.clientNum,
      plain: lagOf(plain),
      meshed: { ...lagOf(meshed), badShare: rounded(meshed.badShare, 4) },
    })),
  };
  return `${JSON.stringify(report, undefined, 2)}\n`;
}

/** The first column is aligned left, the others right. */
export function table(rows: readonly (readonly (string | number)[])[]): string[] {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => String(row[column]).length)));
  const padded = (cell: string | number, column: number): string =>
    column === 0 ? String(cell).padEnd(widths[0]) : String(cell).padStart(widths[column]);
  return rows.map((row) => `  ${row.map(padded).join('   ')}`.trimEnd());
}

export const milliseconds = (value: number): string => (Number.isFinite(value) ? `${value.toFixed(0)} ms` : 'none');
export const percent = (share: number, digits = 0): string =>
  Number.isFinite(share) ? `${(100 * share).toFixed(digits)}%` : 'none';

const labelOf = ({ clientNum, name }: ConnectionResult): string =>
  clientNum === undefined ? '(never in the game)' : `${name} (${clientNum})`;

export function replayText({ connections, pairs }: ReplayResult, peerDelayMs: number): string {
  if (connections.length === 0) return 'No connections.\n';
  const lines = [
    'Connections',
    ...table([
      ['player (slot)', 'real snapshots', 'inserted', 'mesh packets', 'saved by frontiers', 'violations'],
      ...connections.map((each) => {
        const { realSnapshots, insertedSnapshots, meshPacketsSent, meshPacketsSaved } = each.counters;
        return [labelOf(each), realSnapshots, insertedSnapshots, meshPacketsSent, meshPacketsSaved, each.violations];
      }),
    ]),
    ...connections.flatMap((each) =>
      each.firstViolations.map(({ rule, detail }) => `  ${labelOf(each)}: ${rule}: ${detail}`),
    ),
  ];
  if (pairs.length > 0) {
    const change = (plain: number, meshed: number, show = milliseconds): string => `${show(plain)} -> ${show(meshed)}`;
    lines.push(
      '',
      `Plain game -> with the mesh, peers ${peerDelayMs} ms apart`,
      ...table([
        ['watcher sees mover', 'display lag', 'reaction', 'bad frames'],
        ...pairs.map(({ watcher, mover, plain, meshed }) => [
          `${labelOf(watcher)} sees ${labelOf(mover)}`,
          change(plain.displayLagMs, meshed.displayLagMs),
          change(plain.reactionMs, meshed.reactionMs),
          change(plain.badShare, meshed.badShare, (share) => percent(share, 1)),
        ]),
      ]),
    );
  }
  return `${lines.join('\n')}\n`;
}
