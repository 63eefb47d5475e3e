// How late one real client sees another, with and without sidecars. The cases and their targets are in lag/cases.ts.

import { join } from 'node:path';
import { Command } from 'commander';
import { Random } from '../src/common';
import { withLab } from '../src/lab/engines';
import { count } from './arguments';
import { type Case, select } from './lag/cases';
import { combine, type Figures } from './lag/figures';
import { startPair } from './lag/pair';
import { plotLag } from './lag/plot';
import { oneLine, tables, verdicts } from './lag/report';
import { stealMeter } from './lag/steal';
import { PairCapture } from './lag/traffic';

const MAX_STOLEN_PERCENT = 2;

interface Options {
  case?: string[];
  baselines: boolean;
  runs: number;
  seconds: number;
  keep?: string;
  plot?: boolean;
}

/** The seed is the run's number, so that each case meets the same movement as its baseline. */
function runOnce(each: Case, seed: number, { seconds, keep }: Options): Promise<Figures> {
  return withLab(
    async (lab) => {
      const capture = await lab.capture();
      const pair = await startPair(lab, each, seed);
      const traffic = async (): Promise<PairCapture> => {
        const file = await capture.finish();
        await Promise.all([pair.mover, pair.watcher].map(({ client }) => client.stop('SIGKILL')));
        return PairCapture.read(file, pair);
      };
      const stolen = stealMeter();
      const figures = await each.trial({ lab, pair, random: new Random(seed), measureMs: 1000 * seconds, traffic });
      return { ...figures, stolenPercent: stolen() };
    },
    keep && join(keep, `${each.name}-${seed}`),
  );
}

/** A virtual machine whose host is busy stalls all its programs. The choice of a run looks at that alone. */
async function runUndisturbed(each: Case, seed: number, options: Options): Promise<Figures> {
  const first = await runOnce(each, seed, options);
  if (first.stolenPercent! <= MAX_STOLEN_PERCENT || each.group === 'distance') return first;
  console.error(`${each.name} ${seed}, to be repeated: ${oneLine(first)}`);
  const second = await runOnce(each, seed, options);
  return second.stolenPercent! < first.stolenPercent! ? second : first;
}

async function bench(options: Options): Promise<void> {
  const cases = select(options.case ?? [], options.baselines);
  const runs = new Map(cases.map(({ name }) => [name, [] as Figures[]]));
  // Round by round, so that a slow spell of the machine does not fall on one case alone.
  for (let seed = 1; seed <= options.runs; seed++) {
    for (const each of cases) {
      const figures = await runUndisturbed(each, seed, options);
      runs.get(each.name)!.push(figures);
      console.error(`${each.name} ${seed}/${options.runs}: ${oneLine(figures)}`);
    }
  }

  const results = new Map([...runs].map(([name, figures]) => [name, combine(figures)]));
  const { text, missed } = verdicts(cases, results);
  const method = `Means of ${options.runs} runs of ${options.seconds} s. Of a fault's times and counts, the worst run.`;
  console.log(['', method, ...tables(results), text].join('\n\n'));
  if (options.plot) plotLag(cases, results);
  if (missed > 0) process.exitCode = 1;
}

new Command('bench:lag')
  .option('--case <names...>', 'cases, or the groups speed, network, faults, games and distance (default: all)')
  .option('--no-baselines', 'leave out the cases that those are compared with')
  .option('--runs <n>', 'runs of each case', count, 3)
  .option('--seconds <n>', 'seconds measured in a run without a fault', count, 12)
  .option('--keep <folder>', 'keep captures and logs there')
  .option('--plot', 'draw docs/lag.svg from the cases that were run')
  .action(bench)
  .parseAsync()
  .catch((error: Error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
