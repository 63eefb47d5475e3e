// Steed and Zhu's experiment of 2008, with the real engines and no added delay. docs/performance.md tells the method.

import { mean } from '../src/common';
import { Command } from 'commander';
import { count } from './arguments';
import type { Setup } from './lag/pair';
import { sampleLatency, type Samples } from './paper/latency';
import { countPackets } from './paper/packets';
import { align } from './table';

interface Spread {
  readonly mean: number;
  readonly deviation: number;
}

const THEIRS = {
  oneWay: { mean: 6.375, deviation: 2.804 },
  thereAndBack: { mean: 12.95, deviation: 5.633 },
  server: { mean: 28.25, deviation: 11.77 },
};

const SETUPS = {
  /** Like theirs, the stock client sends a packet about every fourth frame. */
  server: { through: 'nothing' },
  serverEachFrame: { through: 'nothing', clientCvars: { cl_maxpackets: 125 } },
  fresh: { through: 'sidecar', args: ['--view', 'fresh'] },
  balanced: { through: 'sidecar' },
} satisfies Record<string, Setup>;
type Name = keyof typeof SETUPS;

function spreadOf(samples: readonly number[]): Spread {
  const middle = mean(samples);
  return { mean: middle, deviation: Math.sqrt(mean(samples.map((x) => (x - middle) ** 2))) };
}

const show = (spread?: Spread): string => (spread ? `${spread.mean.toFixed(2)} ± ${spread.deviation.toFixed(2)}` : '');

/** True if the targets are met. */
async function tableOne(runs: number, seconds: number): Promise<boolean> {
  const taken: { name: Name; samples: Samples }[] = [];
  for (let run = 1; run <= runs; run++) {
    for (const name of Object.keys(SETUPS) as Name[]) {
      const samples = await sampleLatency(SETUPS[name], 1000 * seconds);
      taken.push({ name, samples });
      console.error(`${name} ${run}/${runs}: one way ${show(spreadOf(samples.oneWay))} ms`);
    }
  }
  // Pooled, for within one run the two clients' frames keep nearly one phase, which hides most of the spread.
  const ours = (name: Name, kind: keyof Samples = 'oneWay'): Spread =>
    spreadOf(taken.flatMap((each) => (each.name === name ? each.samples[kind] : [])));

  const meshed = (kind: keyof Samples): Spread[] => [ours('fresh', kind), ours('balanced', kind)];
  const plain = (name: Name, kind?: keyof Samples): Spread[] => [ours(name, kind), ours(name, kind)];
  const rows: [string, ...(Spread | undefined)[]][] = [
    ['Peer to peer, one way', THEIRS.oneWay, ...meshed('oneWay')],
    ['Peer to peer, there and back', THEIRS.thereAndBack, ...meshed('thereAndBack')],
    ['Through the server', THEIRS.server, ...plain('server')],
    ['  with a packet in each frame', undefined, ...plain('serverEachFrame')],
    ['Until drawn, peer to peer', undefined, ...meshed('untilDrawn')],
    ['Until drawn, through the server', undefined, ...plain('server', 'untilDrawn')],
  ];
  const pairs = [[THEIRS.oneWay, THEIRS.server], ...meshed('oneWay').map((spread) => [spread, ours('server')])];
  const ratios = (['mean', 'deviation'] as const).map((of) => ({ of, values: pairs.map(([a, b]) => a[of] / b[of]) }));
  const met = ratios.every(({ values: [theirs, fresh] }) => fresh < theirs);

  const table = [
    [`Mean ± standard deviation, ms (${runs} runs of ${seconds} s)`, 'the slides', '--view fresh', 'default view'],
    ...rows.map(([what, ...spreads]) => [what, ...spreads.map(show)]),
    ...ratios.map(({ of, values }) => [`One way over the server's, ${of}`, ...values.map((x) => x.toFixed(3))]),
  ];
  console.log(`\n${align(table, 1)}\n\n${met ? 'met' : 'MISSED'}: with --view fresh, both ratios under the slides'\n`);
  return met;
}

async function throughput(seconds: number): Promise<void> {
  const { hidden, inSight, game, gameSightShare } = await countPackets(1000 * seconds);
  const table = [
    ['Packets to the peer in a frame', 'the slides', 'q3mesh'],
    ['Always hidden', '0', hidden.toFixed(3)],
    ['Always in sight', '1', inSight.toFixed(3)],
    [`A game of ${seconds} s`, 'about 0.25', game.toFixed(3)],
    ['  share of its frames with the peer in sight', '', gameSightShare.toFixed(3)],
  ];
  console.log(align(table, 1));
}

new Command('bench:paper')
  .option('--runs <n>', 'runs of each kind for the latency', count, 5)
  .option('--seconds <n>', 'seconds measured in each', count, 3)
  .option('--game <n>', 'seconds of the game in which packets are counted', count, 90)
  .action(async ({ runs, seconds, game }) => {
    if (!(await tableOne(runs, seconds))) process.exitCode = 1;
    await throughput(game);
  })
  .parseAsync()
  .catch((error: Error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
