// Plays seeded minutes with random faults in the simulator. docs/simulator.md says what counts as a failure.

import { Command, InvalidArgumentError } from 'commander';
import { soak, type SoakResult } from '../src/sim';

const PROBLEMS_SHOWN = 3;
const SEEDS_PER_PROGRESS_LINE = 50;

function whole(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

const { seeds, from, seed } = new Command('sim-soak')
  .option('--seeds <count>', 'how many seeds to play', whole, 1000)
  .option('--from <seed>', 'the first seed', whole, 1)
  .option('--seed <seed>', 'repeat one seed, and tell all that happened in it', whole)
  .parse()
  .opts<{ seeds: number; from: number; seed?: number }>();

function attempt(seed: number): SoakResult {
  try {
    return soak(seed);
  } catch (error) {
    return { problems: [`the simulator threw ${(error as Error).stack}`], story: [], meshFrames: 0 };
  }
}

const chosen = seed === undefined ? Array.from({ length: seeds }, (_, i) => from + i) : [seed];
const failed: number[] = [];
let meshFrames = 0;
for (const [i, current] of chosen.entries()) {
  const result = attempt(current);
  meshFrames += result.meshFrames;
  if (seed !== undefined) console.log(result.story.join('\n'));
  if (result.problems.length > 0) failed.push(current);
  for (const problem of result.problems.slice(0, seed === undefined ? PROBLEMS_SHOWN : undefined)) {
    console.log(`seed ${current}: ${problem}`);
  }
  if ((i + 1) % SEEDS_PER_PROGRESS_LINE === 0) console.error(`${i + 1} of ${chosen.length} seeds played`);
}

const { user, system } = process.cpuUsage();
console.log(`${failed.length} of ${chosen.length} seeds failed${failed.length > 0 ? `: ${failed.join(' ')}` : ''}`);
console.log(`${meshFrames} frames drew a peer from the mesh`);
console.log(`${((user + system) / 1e6 / chosen.length).toFixed(2)} CPU seconds a seed`);
process.exitCode = failed.length > 0 ? 1 : 0;
