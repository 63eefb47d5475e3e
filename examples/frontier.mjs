// Builds the frontiers between one cell of a map and all that it cannot see, and prints the largest.
//
//     node frontier.mjs MAP [CELL]

import console from 'node:console';
import { argv } from 'node:process';
import { loadMap } from 'q3mesh';

const map = await loadMap(argv[2]);
const ours = Number(argv[3] ?? 0);

let largest;
for (let theirs = 0; theirs < map.cellCount; theirs++) {
  const frontier = map.frontier(ours, theirs);
  const cells = frontier ? frontier.a.size + frontier.b.size : 0;
  if (cells > (largest?.cells ?? 0)) largest = { theirs, cells };
}

if (largest)
  console.log(`The frontier of ${ours} and ${largest.theirs} holds ${largest.cells} of ${map.cellCount} cells.`);
else console.log(`Cell ${ours} sees all ${map.cellCount} cells.`);
