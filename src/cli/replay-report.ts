import type { ReplayResult } from '../api/types';
import { kilobytes, milliseconds, PAIR_HEADINGS, pairLabel, percent, playerLabel, table } from './tables';

export interface Setting {
  readonly peerDelayMs: number;
  readonly jitterMs: number;
  readonly lossPercent: number;
  readonly filter: string;
  readonly view: string;
}

/** One replay of a sweep. */
export interface Run extends Setting, ReplayResult {}

export function replayJson(runs: readonly Run[]): string {
  return `${JSON.stringify(runs.length === 1 ? runs[0] : { runs }, undefined, 2)}\n`;
}

export const replayText = (runs: readonly Run[]): string =>
  runs[0].connections.length === 0 ? 'No connections.\n' : runs.map(runText).join('\n');

/** What a run has besides its delay, where that is not the usual. */
export function oddities({ jitterMs, lossPercent, filter, view }: Setting): string[] {
  return [
    jitterMs > 0 ? `jitter ±${jitterMs} ms` : [],
    lossPercent > 0 ? `${lossPercent}% loss` : [],
    filter === 'frontier' ? [] : `filter ${filter}`,
    view === 'balanced' ? [] : `view ${view}`,
  ].flat();
}

function runText(run: Run): string {
  const { connections, pairs } = run;
  const saver = run.filter === 'frontier' ? 'frontiers' : 'the filter';
  const lines = [
    `Connections, with ${[`peers ${run.peerDelayMs} ms apart`, ...oddities(run)].join(', ')}`,
    ...table([
      [
        'player (slot)',
        'real snapshots',
        'inserted',
        'mesh packets',
        'bytes',
        `saved by ${saver}`,
        'left out',
        'violations',
      ],
      ...connections.map((each) => [
        `${playerLabel(each.name, each.clientNum)}${each.sidecar ? '' : ', no sidecar'}`,
        each.realSnapshots,
        each.insertedSnapshots,
        each.meshPacketsSent,
        kilobytes(each.meshBytesSent),
        each.meshPacketsSaved,
        percent(each.framesLeftOut / each.framesInSight, 1),
        each.violations,
      ]),
    ]),
    ...connections.flatMap(({ name, clientNum, firstViolations }) =>
      firstViolations.map(({ rule, detail }) => `  ${playerLabel(name, clientNum)}: ${rule}: ${detail}`),
    ),
  ];
  if (pairs.length > 0) {
    lines.push(
      '',
      'Plain game -> with the mesh',
      ...table([
        PAIR_HEADINGS,
        ...pairs.map(({ plain, meshed, ...pair }) => [
          pairLabel(pair),
          `${milliseconds(plain.displayLagMs)} -> ${milliseconds(meshed.displayLagMs)}`,
          `${milliseconds(plain.reactionMs)} -> ${milliseconds(meshed.reactionMs)}`,
          `${percent(plain.badShare, 1)} -> ${percent(meshed.badShare, 1)}`,
        ]),
      ]),
    );
  }
  return `${lines.join('\n')}\n`;
}
