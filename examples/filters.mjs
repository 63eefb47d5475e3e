// Compares an interest filter of our own with broadcast, the PVS and frontiers, on one captured match.
//
//     node filters.mjs CAPTURE

import console from 'node:console';
import { argv } from 'node:process';
import { replay } from 'q3mesh';

/** Sends to whoever is within 800 units, walls or not. */
const nearby = ({ sender, receiver }) => Math.hypot(...sender.origin.map((x, axis) => x - receiver.origin[axis])) < 800;

const rows = {};
for (const filter of ['broadcast', 'pvs', 'frontier', nearby]) {
  const { connections } = await replay(argv[2], { filter });
  const total = (count) => connections.reduce((sum, connection) => sum + connection[count], 0);
  rows[filter.name ?? filter] = {
    packets: total('meshPacketsSent'),
    bytes: total('meshBytesSent'),
    'in sight': total('framesInSight'),
    'left out': total('framesLeftOut'),
  };
}
console.table(rows);
