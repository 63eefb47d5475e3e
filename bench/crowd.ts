// A full mesh of scripted players and one real client on the real server, and what `--offload` saves and costs there.

import { mean, sum } from '../src/common';
import { join } from 'node:path';
import { Command, Option } from 'commander';
import { runExperiment } from '../src/lab/match';
import { count } from './arguments';
import { KINDS } from './crowd/event-log';
import { type FightOptions, type Mode, type Outcome, play } from './crowd/fight';
import { percentile } from './statistics';
import { align } from './table';
import { conclude, fail, type Verdict } from './verdicts';

type Options = FightOptions & { readonly mode: Mode[]; readonly keep?: string };
type Results = ReadonlyMap<Mode, Outcome>;

const MODES: Mode[] = ['plain', 'mesh', 'offload'];
/** Of the plain game's lag and reaction, and of the bytes at the full rate. */
const TARGET = { upTo8: 0.15, more: 0.25, offload: 0.35, offloadBytes: 0.6 };

const show = (value: number, digits: number): string => (Number.isNaN(value) ? '' : value.toFixed(digits));
const countOf = ({ lags }: Outcome, samples: 'frames' | 'keyChanges'): number => sum(lags.map((lag) => lag[samples]));

/** The mean over all samples, of whichever player. */
const pooled =
  (figure: 'displayLagMs' | 'reactionMs', samples: 'frames' | 'keyChanges') =>
  (outcome: Outcome): number =>
    sum(outcome.lags.map((lag) => lag[samples] && lag[samples] * lag[figure])) / countOf(outcome, samples);
const lagOf = pooled('displayLagMs', 'frames');
const reactionOf = pooled('reactionMs', 'keyChanges');

function loadTable(results: Results): string {
  const row = (label: string, digits: number, figure: (outcome: Outcome) => number): string[] => [
    label,
    ...[...results.values()].map((outcome) => show(figure(outcome), digits)),
  ];
  const rows = [
    row('server to a player, bytes/s', 0, (outcome) => outcome.bytesPerSecond),
    row('server to a player, datagrams/s', 1, (outcome) => outcome.datagramsPerSecond),
    row("a player's bytes over its witness's", 2, (outcome) => outcome.bytesOfFullRate),
    row('server CPU %', 2, ({ cpuShare }) => 100 * cpuShare.server),
    row("real client's display lag ms", 1, lagOf),
    row('  over so many players', 0, ({ lags }) => lags.length),
    row("real client's reaction ms", 1, reactionOf),
    row('  over so many key changes', 0, (outcome) => countOf(outcome, 'keyChanges')),
    row("real client's sidecar CPU %", 1, ({ cpuShare }) => 100 * cpuShare.sidecar),
    row("scripted players' CPU %", 0, ({ cpuShare }) => 100 * cpuShare.crowd),
    row('all cores busy %', 0, ({ machineBusyShare }) => 100 * machineBusyShare),
  ];
  return align([['', ...results.keys()], ...rows], 1);
}

function latenessTable(results: Results): string {
  const rows = KINDS.flatMap((kind) =>
    [...results].map(([mode, { lateness }]) => {
      const events = lateness.get(kind)!;
      const delays = events.filter((ms) => ms !== undefined);
      const lostPercent = 100 * (1 - delays.length / events.length);
      const figures = [lostPercent, mean(delays), percentile(delays, 95)].map((figure) => show(figure, 1));
      return [kind, mode, String(events.length), ...figures];
    }),
  );
  return align([['against a witness', 'mode', 'events', 'not played %', 'later, mean ms', '95% ms'], ...rows], 2);
}

function judge(results: Results, { players, witnesses }: Options): Verdict[] {
  const sidecars = players + witnesses + 1;
  const pairs = (sidecars * (sidecars - 1)) / 2;
  const plain = results.get('plain');
  return [...results].flatMap(([mode, outcome]): Verdict[] => {
    if (mode === 'plain') return [];
    const { links, troubles } = outcome;
    const atMost = (what: string, ratio: number, limit: number): Verdict => ({
      met: ratio <= limit,
      text: `${mode}: ${what} ${ratio.toFixed(2)} (at most ${limit})`,
    });
    const limit = TARGET[mode === 'offload' ? mode : players <= 8 ? 'upTo8' : 'more'];
    return [
      { met: links === pairs, text: `${mode}: ${links} of ${pairs} links are up` },
      {
        met: troubles.length === 0,
        text: [`${mode}: ${troubles.length} drops, lost links, distrusts or warnings`, ...new Set(troubles)].join(
          '\n  ',
        ),
      },
      ...(plain ? [atMost("display lag over the plain game's is", lagOf(outcome) / lagOf(plain), limit)] : []),
      ...(plain ? [atMost("reaction over the plain game's is", reactionOf(outcome) / reactionOf(plain), limit)] : []),
      ...(mode === 'offload'
        ? [atMost("bytes over the full rate's are", outcome.bytesOfFullRate, TARGET.offloadBytes)]
        : []),
    ];
  });
}

async function bench(options: Options): Promise<void> {
  const { players, witnesses, fps, map, seconds, keep } = options;
  if (witnesses > players || players + witnesses >= 64) throw new Error('Too many witnesses, or over 64 clients.');
  const results = new Map<Mode, Outcome>();
  for (const mode of options.mode) {
    console.error(`Playing: ${mode}`);
    results.set(mode, await runExperiment((experiment) => play(experiment, mode, options), keep && join(keep, mode)));
  }
  const method = `${players} scripted players at ${fps} fps, ${witnesses} witnesses and a real client on ${map}, ${seconds} s.`;
  conclude([method, loadTable(results), latenessTable(results)], judge(results, options));
}

new Command('bench:crowd')
  .option('--players <n>', 'scripted players', count, 16)
  .option('--witnesses <n>', 'spectators, against whom hits, items and sounds are timed', count, 3)
  .option('--fps <n>', 'of the scripted players', count, 30)
  .option('--map <name>', "one of OpenArena's", 'oa_dm1')
  .addOption(new Option('--mode <modes...>', 'the matches to play').choices(MODES).default(MODES))
  .option('--seconds <n>', 'seconds measured in each match', count, 30)
  .option('--keep <folder>', 'keep captures and logs there')
  .action(bench)
  .parseAsync()
  .catch(fail);
