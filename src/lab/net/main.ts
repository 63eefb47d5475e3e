// The delay proxy as a process: node dist/lab/net/main.js [--seed N] [ROUTE]...
// A ROUTE is a RouteSpec in JSON. Each line of standard input is one more, or new conditions for one that is open.

import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { Random } from '../../common';
import { DelayProxy, type RouteSpec } from './delay-proxy';

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    options: { seed: { type: 'string', default: '1' } },
    allowPositionals: true,
  });
  const proxy = new DelayProxy(new Random(values.seed));
  const apply = async (json: string): Promise<void> => {
    const spec = JSON.parse(json) as RouteSpec;
    const { address, port } = await proxy.route(spec);
    const conditions = JSON.stringify({ forth: spec.forth, back: spec.back });
    console.log(`${address}:${port} leads to ${spec.target.address}:${spec.target.port} ${conditions}`);
  };
  for (const json of positionals) await apply(json);
  for await (const json of createInterface(process.stdin)) await apply(json);
}

main().catch((error: Error) => {
  console.error(`delay proxy: ${error.message}`);
  process.exit(1);
});
