// What one real sidecar process adds to a datagram in a fight, and its memory, against a bare forwarder beside it.

import { join } from 'node:path';
import { Command } from 'commander';
import { runExperiment } from '../src/lab/match';
import { count } from './arguments';
import { fight, MAP, type Outcome } from './latency/fight';
import { percentile } from './statistics';
import { align } from './table';
import { conclude, fail, type Verdict } from './verdicts';

interface Case {
  readonly players: number;
  readonly fps: number;
  readonly snaps: number;
  /** As multiples of the forwarder's. */
  readonly atMost: { readonly delay?: number; readonly memory: number };
}

/** `fps` is about the most poses a second that the default `--max-upload` lets a peer send to each of so many others. */
const CASES: readonly Case[] = [
  { players: 16, fps: 83, snaps: 20, atMost: { delay: 5, memory: 3 } },
  { players: 64, fps: 20, snaps: 10, atMost: { memory: 4 } },
];

const PATHS = { forwarder: 'forwarder, both ways', toServer: 'game to server', toPeers: 'game to each peer' } as const;
const MIB = 2 ** 20;

/** A fight of 64 needs every core for its server and its peers. */
const isTimed = ({ atMost }: Case): boolean => atMost.delay !== undefined;

function describe(each: Case, outcome: Outcome, seconds: number): string {
  const { counts, meanInSight, silentShare, sidecarCpuShare } = outcome;
  const rows = (Object.keys(PATHS) as (keyof typeof PATHS)[]).map((path) => [
    PATHS[path],
    String(outcome[path].length),
    ...[50, 90, 99, 99.9, 100].map((rank) => percentile(outcome[path], rank).toFixed(3)),
  ]);
  return [
    `${each.players} players on ${MAP} for ${seconds} s: ${meanInSight.toFixed(1)} in sight on average, and peers were ` +
      `behind a frontier ${(100 * silentShare).toFixed(0)}% of the time.`,
    `The sidecar received ${(counts.arrived / seconds).toFixed(0)} datagrams a second, sent ` +
      `${(counts.left / seconds).toFixed(0)}, and used ${(100 * sidecarCpuShare).toFixed(1)}% of a core.`,
    `${counts.held} packets to the server were held on purpose.`,
    ...(isTimed(each) ? [align([['delay in ms', 'sends', 'median', '90%', '99%', '99.9%', 'worst'], ...rows], 1)] : []),
  ].join('\n');
}

function judge({ players, atMost }: Case, outcome: Outcome): Verdict[] {
  const ratio = (what: string, ours: number, base: number, unit: string, digits: number, limit: number): Verdict => ({
    met: ours <= limit * base,
    text:
      `${players} players, ${what}: ${ours.toFixed(digits)} ${unit} is ${(ours / base).toFixed(2)} times the ` +
      `forwarder's ${base.toFixed(digits)} (at most ${limit})`,
  });
  const { residentBytes, meshed } = outcome;
  const tail = (path: keyof typeof PATHS): number => percentile(outcome[path], 99);
  return [
    { met: meshed === players - 1, text: `${players} players: ${meshed} of ${players - 1} peers meshed throughout` },
    ...(atMost.delay === undefined ? [] : (['toServer', 'toPeers'] as const)).map((path) =>
      ratio(`99th percentile, ${PATHS[path]}`, tail(path), tail('forwarder'), 'ms', 3, atMost.delay!),
    ),
    ratio('resident memory', residentBytes.sidecar / MIB, residentBytes.forwarder / MIB, 'MiB', 1, atMost.memory),
  ];
}

async function bench({ players, seconds, keep }: { players?: number; seconds: number; keep?: string }): Promise<void> {
  const cases = CASES.filter((each) => each.players === (players ?? each.players));
  if (cases.length === 0) throw new Error('--players must be 16 or 64.');
  const verdicts: Verdict[] = [];
  for (const each of cases) {
    const options = { ...each, pinned: isTimed(each), seconds };
    const outcome = await runExperiment(
      (experiment) => fight(experiment, options),
      keep && join(keep, `${each.players}`),
    );
    console.log(`${describe(each, outcome, seconds)}\n`);
    verdicts.push(...judge(each, outcome));
  }
  conclude([], verdicts);
}

new Command('bench:latency')
  .option('--players <n>', 'only the fight of 16, or that of 64', count)
  .option('--seconds <n>', 'seconds measured in each fight', count, 30)
  .option('--keep <folder>', 'keep captures and logs there')
  .action(bench)
  .parseAsync()
  .catch(fail);
