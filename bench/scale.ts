// Fills a real map with up to 64 sidecar cores in the simulator. docs/performance.md has the method.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { count } from './arguments';
import { measureCrowdLag } from './scale/lag';
import { measureNarrowLinks } from './scale/narrow-link';
import { drawTraffic, type Report, reportLag, reportNarrowLinks, reportTraffic } from './scale/report';
import { measureTraffic } from './scale/traffic';
import { loadTracedMap } from './scale/traced-map';
import { align } from './table';

const PARTS = ['traffic', 'lag', 'link'] as const;
const MAX_PLAYERS = 64;
const USUAL_TRACES = join(__dirname, '../../shared/traces');
const LAG_WINDOW_MS = 3000;
const LINK_WINDOW_MS = 8000;
/** Few players meet seldom, and are cheap. */
const trafficWindowMs = (players: number): number => 128_000 / players;

function sizes(text: string): number[] {
  const all = [...new Set(text.split(',').map(count))].sort((a, b) => a - b);
  if (all.some((size) => size < 2 || size > MAX_PLAYERS)) {
    throw new InvalidArgumentError(`Each must be from 2 to ${MAX_PLAYERS}.`);
  }
  return all;
}

const program = new Command('scale')
  .option('--map <name>', 'an installed map', 'oa_dm6')
  .option('--players <list>', 'the sizes of the match; lag and link use the largest', sizes, [2, 4, 8, 16, 32, 64])
  .addOption(new Option('--only <parts...>', 'the parts to run').choices(PARTS).default(PARTS))
  .option('--traces <dir>', 'a folder that holds MAP.txt.gz, a trace as in docs/maps.md')
  .option('--no-traces', 'players run about at random, as they do when no traces are found')
  .option('--seed <seed>', 'of all random choices', count, 1)
  .option('--plot', 'draw docs/traffic.svg')
  .parse();
const options = program.opts<{
  map: string;
  players: number[];
  only: (typeof PARTS)[number][];
  traces?: string | false;
  seed: number;
  plot?: true;
}>();

async function main(): Promise<void> {
  const { map, players, only, seed, traces = existsSync(USUAL_TRACES) && USUAL_TRACES } = options;
  const traced = await loadTracedMap(map, traces || undefined).catch((error: Error) => program.error(error.message));
  const setting = `${map}, ${traced.trace ? 'moving as recorded bots' : 'running at random'}`;
  const most = players.at(-1)!;
  const verdicts: Report['verdicts'][number][] = [];
  const show = (report: Report): void => {
    console.log(`\n${report.text}`);
    verdicts.push(...report.verdicts);
  };

  console.log(`Simulated: ${setting}.`);
  if (only.includes('traffic')) {
    const results = players.map((size) => {
      console.error(`${size} players…`);
      return measureTraffic(traced, size, seed, trafficWindowMs(size));
    });
    show(reportTraffic(results));
    if (options.plot) drawTraffic(results, setting);
  }
  if (only.includes('lag')) {
    const [plain, meshed] = [false, true].map((sidecars) =>
      measureCrowdLag(traced, most, seed, LAG_WINDOW_MS, sidecars),
    );
    show(reportLag(most, plain, meshed));
  }
  if (only.includes('link')) show(reportNarrowLinks(measureNarrowLinks(traced, most, seed, LINK_WINDOW_MS)));

  const rows = verdicts.map(({ figure, value, atMost }) => [
    value <= atMost ? 'met' : 'MISSED',
    figure,
    value.toFixed(3),
    String(atMost),
  ]);
  console.log(`\n${align([['verdict', 'figure', 'value', 'at most'], ...rows], 2)}`);
  const { user, system } = process.cpuUsage();
  console.log(`\n${((user + system) / 1e6).toFixed(0)} CPU seconds`);
  process.exitCode = rows.some(([outcome]) => outcome === 'MISSED') ? 1 : 0;
}

void main();
