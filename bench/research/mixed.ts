// Lag and traffic as the share of players with a sidecar goes from none to all.

import { mean, sum } from '../../src/common';
import { type MatchFigures, MeasuredMatch, type Participant, type Route, Simulation, tourist } from '../../src/sim';
import { drawPlot } from '../plot';
import { align } from '../table';
import { machine, meanAndError, network, range, SETTING } from './setting';

const PLAYERS = 8;
const SIDECARS = [0, 2, 4, 6, 8];

interface Run {
  readonly pairs: MatchFigures['pairs'];
  /** In kbit a second, with headers: of a mean player, and of a mean sidecar. */
  readonly traffic: Record<'toServer' | 'fromServer' | 'toPeers', number>;
}

export function mixedMatch(players: number, sidecars: number, seconds: number, seed: string): Run {
  const sim = new Simulation(network(seed));
  const match = new MeasuredMatch(sim);
  for (const i of range(players)) {
    match.join({ name: `player${i}`, script: tourist(sim.random.fork(`keys ${i}`)), ...machine(i < sidecars) });
  }
  const kilobits = (routesOf: (player: Participant) => Route[]): number =>
    (8 * sum(sim.players.flatMap(routesOf).map(({ sent }) => sent.bytes))) / 1000;
  const totals = (): number[] => [
    kilobits(({ routes }) => [routes.up]) / players,
    kilobits(({ routes }) => [routes.down]) / players,
    kilobits((from) => sim.players.map((to) => sim.route(from, to))) / Math.max(1, sidecars),
  ];

  match.settle();
  const before = totals();
  range(seconds).forEach(() => match.play(1000));
  const [toServer, fromServer, toPeers] = totals().map((total, i) => (total - before[i]) / seconds);
  return { pairs: match.finish().pairs, traffic: { toServer, fromServer, toPeers } };
}

type Pair = Run['pairs'][number];

const GROUPS: Record<string, (pair: Pair) => boolean> = {
  'Plain sees plain': ({ watcher, mover }) => !watcher.sidecar && !mover.sidecar,
  'Meshed sees plain': ({ watcher, mover }) => watcher.sidecar && !mover.sidecar,
  'Plain sees meshed': ({ watcher, mover }) => !watcher.sidecar && mover.sidecar,
  'Meshed sees meshed': ({ watcher, mover }) => watcher.sidecar && mover.sidecar,
};

/** One figure for each run that has such a pair. */
const lagsOf = (
  runs: readonly Run[],
  belongs: (pair: Pair) => boolean,
  figure: 'displayLagMs' | 'reactionMs',
): number[] =>
  runs
    .map(({ pairs }) =>
      mean(
        pairs
          .filter(belongs)
          .map((pair) => pair[figure])
          .filter(Number.isFinite),
      ),
    )
    .filter(Number.isFinite);

export function mixedClients({ runs, seconds, plot }: { runs: number; seconds: number; plot?: boolean }): string {
  const columns = SIDECARS.map((sidecars) => {
    console.error(`Mixed clients: ${sidecars} of ${PLAYERS} with a sidecar`);
    return range(runs).map((run) => mixedMatch(PLAYERS, sidecars, seconds, `mixed ${run}`));
  });
  const row = (name: string, values: (runs: Run[]) => number[], digits = 0): string[] => [
    name,
    ...columns.map(values).map((each) => (each.length > 0 ? meanAndError(each, digits) : '')),
  ];
  const rows = [
    ['Players with a sidecar', ...SIDECARS.map(String)],
    ['Pairs measured', ...columns.map((each) => String(sum(each.map(({ pairs }) => pairs.length))))],
    row('Display lag, all pairs, ms', (each) => lagsOf(each, () => true, 'displayLagMs')),
    ...Object.entries(GROUPS).map(([name, belongs]) =>
      row(`  ${name}`, (each) => lagsOf(each, belongs, 'displayLagMs')),
    ),
    [
      '  The worst pair',
      ...columns.map((each) => Math.max(...each.flatMap(({ pairs }) => pairs.map((it) => it.displayLagMs))).toFixed(0)),
    ],
    row('Reaction, all pairs, ms', (each) => lagsOf(each, () => true, 'reactionMs')),
    row('A sidecar to its peers, kbit/s', (each) => each.map(({ traffic }) => traffic.toPeers)),
    row('A player to the server, kbit/s', (each) => each.map(({ traffic }) => traffic.toServer), 1),
    row('The server to a player, kbit/s', (each) => each.map(({ traffic }) => traffic.fromServer), 1),
  ];
  if (plot) plotLag(columns);
  return [
    `${PLAYERS} scripted players on the arena, simulated: ${SETTING}.`,
    `${runs} runs of ${seconds} s; ± is the standard error.`,
    align(rows, 1),
  ].join('\n');
}

function plotLag(columns: readonly Run[][]): void {
  const lines: Record<string, (pair: Pair) => boolean> = {
    'What a plain player sees': ({ watcher }) => !watcher.sidecar,
    'All pairs': () => true,
    'What a meshed player sees': ({ watcher }) => watcher.sidecar,
  };
  drawPlot('mixed', {
    title: 'Lag as more players have a sidecar',
    subtitle: `Simulated: ${PLAYERS} scripted players, ${SETTING}`,
    x: 'Players with a sidecar (%)',
    y: 'Mean display lag (ms)',
    lines: Object.entries(lines).map(([name, belongs]) => ({
      name,
      points: columns
        .map((runs, i) => [(100 * SIDECARS[i]) / PLAYERS, mean(lagsOf(runs, belongs, 'displayLagMs'))] as const)
        .filter(([, lag]) => Number.isFinite(lag)),
    })),
  });
}
