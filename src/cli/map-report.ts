import type { MapFigures, MessageCounts, SurveyedMap } from '../survey';
import { percent, table } from './tables';

interface Row extends SurveyedMap {
  readonly source: string;
  readonly figures: MapFigures;
  readonly counts: MessageCounts | undefined;
}

/** File names keep their accents, but cannot steer the terminal. */
export const asText = (text: string): string => text.replace(/\p{C}/gu, '?');

export function mapsJson(rows: readonly Row[]): string {
  const json = ({ figures, counts }: Row): object => ({
    ...figures,
    messages: counts?.messages,
    missed: counts?.missed,
  });
  if (rows.length === 1) return JSON.stringify(json(rows[0]));
  return JSON.stringify({ maps: rows.map((row) => ({ name: row.name, source: row.source, ...json(row) })) });
}

export const mapsText = (rows: readonly Row[]): string =>
  (rows.length === 1 ? describe(rows[0]) : compare(rows)).join('\n');

function describe({ source, visibility, figures, counts }: Row): string[] {
  const { clusters, visibleShare, frontierShare } = figures;
  const rows = [
    ['Map', asText(source)],
    ['Cells', `${clusters}${visibility.hasData ? '' : ', without visibility data'}`],
    ['In sight', `${percent(visibleShare, 1)} of pairs of cells`],
    ['Frontiers', visibleShare < 1 ? `hold ${percent(frontierShare, 1)} of the cells on average` : 'none'],
  ];
  if (counts) {
    const { broadcast, frontier, ideal } = counts.messages;
    const share = (messages: number): string => (broadcast ? ` (${percent(messages / broadcast, 1)})` : '');
    const overIdeal = ideal ? `, ${(frontier / ideal).toFixed(3)} times the ideal` : '';
    rows.push(
      ['Messages', `${broadcast} by broadcast`],
      ['', `${frontier}${share(frontier)} with frontiers${overIdeal}`],
      ['', `${ideal}${share(ideal)} if sent only while in sight`],
      ['Missed', `${counts.missed} samples of a pair that was silent while in sight`],
    );
  }
  return rows.map(([label, value]) => label.padEnd(11) + value);
}

function compare(rows: readonly Row[]): string[] {
  const traceHeadings = rows.some(({ counts }) => counts) ? ['broadcast', 'with frontiers', 'ideal', 'missed'] : [];
  const traceCells = (counts: Row['counts']): (string | number)[] => {
    if (!counts) return traceHeadings.map(() => '');
    const { broadcast, frontier, ideal } = counts.messages;
    return [broadcast, percent(frontier / broadcast, 1), percent(ideal / broadcast, 1), counts.missed];
  };
  return table([
    ['map', 'cells', 'pairs in sight', 'cells in a frontier', ...traceHeadings],
    ...rows.map(({ name, figures: { clusters, visibleShare, frontierShare }, counts }) => [
      asText(name),
      clusters,
      percent(visibleShare, 1),
      visibleShare < 1 ? percent(frontierShare, 1) : 'none',
      ...traceCells(counts),
    ]),
  ]);
}
