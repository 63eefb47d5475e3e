// Aim and movement on real servers that rewind, without the sidecar and with it. docs/rewinding.md tells the method.

import { Argument, Command, Option } from 'commander';
import { MODS } from '../src/lab/engines';
import { REWINDING_SERVERS as SERVERS } from '../src/lab/plays';
import { bot } from './aim/bot';
import { hits, mixed, rockets } from './aim/hits';
import { movement } from './aim/movement';
import { rocketJumps } from './aim/rocket-jumps';
import type { Row } from './aim/row';
import { type Finding, finding, table } from './fair/findings';

const ROWS = { hits, mixed, bot, rockets, rocketJumps, movement } satisfies Record<string, Row>;
type RowName = keyof typeof ROWS;
type ServerName = keyof typeof SERVERS;

interface Options {
  readonly server: ServerName[];
  readonly seconds: number;
}

function run(row: RowName, server: ServerName, seconds: number): Promise<Finding[]> {
  return ROWS[row](SERVERS[server], seconds * 1000).catch((error: Error) => {
    console.error(`${server}, ${row}: ${error.message}`);
    return [finding('the play itself', { meshed: 'failed' }, 'runs to its end', false)];
  });
}

async function bench(rows: RowName[], { server: servers, seconds }: Options): Promise<void> {
  let missed = 0;
  for (const server of servers) {
    const { mod } = SERVERS[server];
    if (mod && !MODS[mod]) {
      console.log(`${server}: skipped, as ${mod.toUpperCase()}_DIR is not set.\n`);
      continue;
    }
    for (const row of rows.length > 0 ? rows : (Object.keys(ROWS) as RowName[])) {
      const findings = await run(row, server, seconds);
      if (findings.length > 0) console.log(`${table(`${server}, ${row}`, findings)}\n`);
      missed += findings.filter(({ verdict }) => verdict === 'MISSED').length;
    }
  }
  console.log(missed === 0 ? 'No target was missed.' : `Targets missed: ${missed}.`);
  if (missed > 0) process.exitCode = 1;
}

void new Command('bench:aim')
  .addArgument(new Argument('[rows...]', 'the rows to run (default: all)').choices(Object.keys(ROWS)))
  .addOption(new Option('--server <names...>').choices(Object.keys(SERVERS)).default(Object.keys(SERVERS)))
  .addOption(new Option('--seconds <n>', 'of shooting in each row').argParser(Number).default(60))
  .action(bench)
  .parseAsync();
