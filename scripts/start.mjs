// `npm start` is the q3mesh command, except that it shows the demo when it is given nothing to do.
import process from 'node:process';

if (process.argv.length === 2) process.argv.push('demo');
await import('../dist/cli/main.js');
