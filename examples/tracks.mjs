// Prints where each client of a demo or capture was, as CSV.
//
//     node tracks.mjs FILE

import console from 'node:console';
import { argv, exit, stdout } from 'node:process';
import { readSnapshots } from 'q3mesh';

// A reader that has seen enough, such as `head`, is no failure.
stdout.on('error', (error) => {
  if (error.code !== 'EPIPE') throw error;
  exit(0);
});

console.log('connection,serverTime,x,y,z');
for await (const { connection, serverTime, players } of readSnapshots(argv[2], { onWarning: console.error })) {
  console.log([connection, serverTime, ...players[0].origin.map(Math.round)].join(','));
}
