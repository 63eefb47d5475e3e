// Records captures/ from the real engines: all matches, or those that are named.
//
//     npm run build && scripts/isolated.sh node -r @swc-node/register scripts/record-captures.ts [MATCH]...

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { withLab } from '../src/lab/engines';
import { MATCHES } from './captures/matches';

async function main(chosen: readonly string[]): Promise<void> {
  const known = Object.keys(MATCHES);
  const unknown = chosen.find((name) => !known.includes(name));
  if (unknown) throw new Error(`There is no match "${unknown}". Choose from ${known.join(', ')}.`);

  for (const match of chosen.length > 0 ? chosen : known) {
    await withLab(async (lab) => {
      for (const [name, path] of Object.entries(await MATCHES[match](lab))) {
        const packed = gzipSync(readFileSync(path), { level: 9 });
        writeFileSync(join(__dirname, '../captures', `${name}.pcap.gz`), packed);
        console.log(`captures/${name}.pcap.gz: ${Math.round(packed.length / 1000)} kB`);
      }
    });
  }
}

main(process.argv.slice(2)).catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
