// The same scripted play on real servers, without the sidecar and with it. docs/never-worse.md tells the method.

import { Argument, Command } from 'commander';
import { type Finding, finding, table } from './fair/findings';
import { aim, views } from './fair/rows/aim';
import { clients } from './fair/rows/clients';
import { clock } from './fair/rows/clock';
import { contact } from './fair/rows/contact';
import { demos } from './fair/rows/demos';
import { fight } from './fair/rows/fight';
import { identity } from './fair/rows/identity';
import { lifts } from './fair/rows/lifts';
import { missiles } from './fair/rows/missiles';
import { movement } from './fair/rows/movement';
import { others } from './fair/rows/others';
import { outages } from './fair/rows/outages';
import { pickups } from './fair/rows/pickups';
import { autoNudge, ownPing, scoreboard } from './fair/rows/pings';

const ROWS = {
  aim,
  views,
  movement,
  demos,
  pickups,
  contact,
  lifts,
  missiles,
  others,
  fight,
  clients,
  clock,
  identity,
  outages,
  scoreboard,
  ownPing,
  autoNudge,
};
type Row = keyof typeof ROWS;

async function run(name: Row): Promise<Finding[]> {
  try {
    return await ROWS[name]();
  } catch (error) {
    console.error(`${name}: ${error instanceof Error ? error.message : String(error)}`);
    return [finding('the play itself', { meshed: 'failed' }, 'runs to its end', false)];
  }
}

async function bench(names: Row[]): Promise<void> {
  let missed = 0;
  for (const name of names.length > 0 ? names : (Object.keys(ROWS) as Row[])) {
    const started = performance.now();
    const findings = await run(name);
    console.log(`${table(`${name} (${Math.round((performance.now() - started) / 1000)} s)`, findings)}\n`);
    missed += findings.filter(({ verdict }) => verdict === 'MISSED').length;
  }
  console.log(missed === 0 ? 'No target was missed.' : `Targets missed: ${missed}.`);
  if (missed > 0) process.exitCode = 1;
}

void new Command('bench:fair')
  .addArgument(new Argument('[rows...]', 'the rows to run (default: all)').choices(Object.keys(ROWS)))
  .action(bench)
  .parseAsync();
