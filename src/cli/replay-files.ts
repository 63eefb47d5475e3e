import { stringify } from 'csv-stringify/sync';
import type { Lag, ReplayedPlayer } from '../api/types';
import { mean } from '../common';
import { drawLinePlot, type Line } from './line-plot';
import { oddities, type Run } from './replay-report';

const COLUMNS = [
  ...['peerDelayMs', 'jitterMs', 'lossPercent', 'filter', 'view'],
  ...['watcher', 'watcherName', 'watcherSidecar', 'mover', 'moverName', 'moverSidecar'],
  ...['plainDisplayLagMs', 'plainReactionMs', 'plainBadShare'],
  ...['meshedDisplayLagMs', 'meshedReactionMs', 'meshedBadShare'],
  ...['meshPacketsSent', 'meshBytesSent', 'meshPacketsSaved', 'framesInSight', 'framesLeftOut'],
];
/** A spreadsheet takes these for a truth value or a date, though they begin with a letter. */
const READ_AS_VALUE = /^(true$|false$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[\W_]*\d)/i;

/**
 * An apostrophe keeps a name from being a formula or a number. A spreadsheet that splits at semicolons would begin a
 * new cell within the quotes, and no honest server lets a name have one.
 */
export function spreadsheetText(name: string): string {
  const isPlain = name === '' || (/^\p{L}/u.test(name) && !READ_AS_VALUE.test(name));
  return (isPlain ? name : `'${name}`).replaceAll(';', '?');
}

/** A row for each run and pair. The traffic is all that the mover's slot sent, to any peer. */
export function replayCsv(runs: readonly Run[]): string {
  const rows = runs.flatMap((run) => {
    const bySlot = totalsBySlot(run.connections);
    return run.pairs.map(({ watcher, watcherName, mover, moverName, plain, meshed }) => [
      ...[run.peerDelayMs, run.jitterMs, run.lossPercent, run.filter, run.view],
      ...[watcher, spreadsheetText(watcherName), bySlot.get(watcher)!.sidecar],
      ...[mover, spreadsheetText(moverName), bySlot.get(mover)!.sidecar],
      ...[plain, meshed].flatMap(({ displayLagMs, reactionMs, badShare }) => [displayLagMs, reactionMs, badShare]),
      ...bySlot.get(mover)!.traffic,
    ]);
  });
  return stringify([COLUMNS, ...rows], { cast: { boolean: String } });
}

function totalsBySlot(players: readonly ReplayedPlayer[]): Map<number | null, { sidecar: boolean; traffic: number[] }> {
  const bySlot: ReturnType<typeof totalsBySlot> = new Map();
  for (const player of players) {
    const { clientNum, sidecar, meshPacketsSent, meshBytesSent, meshPacketsSaved, framesInSight, framesLeftOut } =
      player;
    const before = bySlot.get(clientNum)?.traffic;
    const traffic = [meshPacketsSent, meshBytesSent, meshPacketsSaved, framesInSight, framesLeftOut];
    bySlot.set(clientNum, { sidecar, traffic: traffic.map((count, i) => count + (before?.[i] ?? 0)) });
  }
  return bySlot;
}

export function replaySvg(runs: readonly Run[]): string {
  const line = (name: string, way: 'plain' | 'meshed', figure: keyof Lag): Line => ({
    name,
    points: runs
      .map(({ peerDelayMs, pairs }) => [peerDelayMs, mean(pairs.flatMap((pair) => pair[way][figure] ?? []))] as const)
      .filter(([, value]) => Number.isFinite(value))
      .sort(([a], [b]) => a - b),
  });
  const [{ pairs, connections }] = runs;
  const plain = connections.filter(({ sidecar }) => !sidecar).length;
  const facts = [
    `mean of ${pairs.length} pairs`,
    ...oddities(runs[0]),
    ...(plain ? [`${plain} without a sidecar`] : []),
  ];
  return drawLinePlot({
    title: 'How late players see each other',
    subtitle: `A captured match, replayed: ${facts.join(', ')}`,
    x: 'Delay between peers, one way (ms)',
    y: 'ms',
    lines: [
      line('Plain game: display lag', 'plain', 'displayLagMs'),
      line('Plain game: reaction', 'plain', 'reactionMs'),
      line('With the mesh: reaction', 'meshed', 'reactionMs'),
      line('With the mesh: display lag', 'meshed', 'displayLagMs'),
    ],
  });
}
