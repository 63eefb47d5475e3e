// The questions that Steed and Zhu's slides leave open, in the simulator. docs/research.md tells the methods.

import { Command } from 'commander';
import { count } from './arguments';
import { hitRates } from './research/duel';
import { findingPeers } from './research/joining';
import { mixedClients } from './research/mixed';
import { peekersAdvantage } from './research/peek';

const program = new Command('bench:research');

program
  .command('mixed')
  .description('lag and traffic as more players have a sidecar')
  .option('--runs <n>', 'matches for each share', count, 4)
  .option('--seconds <n>', 'measured in each', count, 30)
  .option('--plot', 'write docs/mixed.svg')
  .action((options) => console.log(mixedClients(options)));

program
  .command('hits')
  .description('hit rates of scripted duellists')
  .option('--runs <n>', 'duels for each match-up', count, 12)
  .option('--seconds <n>', 'of shooting in each', count, 25)
  .option('--reaction-ms <n>', "the duellists' reaction time", count, 200)
  .action((options) => console.log(hitRates(options)));

program
  .command('peek')
  .description("the peeker's advantage")
  .option('--runs <n>', 'matches for each match-up', count, 8)
  .option('--count <n>', 'peeks in each', count, 6)
  .action((options) => console.log(peekersAdvantage(options)));

program
  .command('joining')
  .description('the time and bytes from joining to the first position over the mesh')
  .option('--count <n>', 'newcomers for each size of match', count, 12)
  .action((options) => console.log(findingPeers(options)));

program.parse();
