// For how much of a captured match could the first two clients have sent each other nothing?
//
//     node silence.mjs CAPTURE MAP

import console from 'node:console';
import { argv } from 'node:process';
import { loadMap, readSnapshots } from 'q3mesh';

const map = await loadMap(argv[3]);
const cells = [];
let [frontier, samples, silent] = [undefined, 0, 0];

for await (const { connection, playerState } of readSnapshots(argv[2])) {
  const [x, y, z] = playerState.origin;
  cells[connection] = map.cellAt([x, y, z + playerState.viewheight]);
  const [a, b] = cells;
  if (a === undefined || b === undefined) continue;

  samples++;
  if (frontier?.a.has(a) && frontier.b.has(b)) silent++;
  else frontier = map.frontier(a, b);
}

console.log(`Silent in ${silent} of ${samples} samples.`);
