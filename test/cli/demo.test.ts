import { execFile } from 'node:child_process';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';

const START = join(__dirname, '../../scripts/start.mjs');
const start = (...args: string[]) => promisify(execFile)(process.execPath, [START, ...args], { cwd: tmpdir() });

test('npm start shows the demo: less lag with the mesh, and packets saved by frontiers', async () => {
  const { stdout, stderr } = await start();
  expect(stderr).toBe('');

  const lags = [...stdout.matchAll(/sees \w+ +(\d+) ms +(\d+) ms/g)];
  expect(lags).toHaveLength(4);
  for (const [, plain, meshed] of lags) expect(Number(meshed)).toBeLessThan(0.2 * Number(plain));

  const [sent, saved, percent] = /(\d+) packets sent, (\d+) saved \((\d+)%\)/.exec(stdout)!.slice(1).map(Number);
  expect(saved).toBeGreaterThan(1000);
  expect(percent).toBe(Math.round((100 * saved) / (sent + saved)));
  expect(stdout).toMatch(/\d+ snapshots, 0 violations/);
});

test('npm start with arguments is the q3mesh command', async () => {
  expect((await start('--help')).stdout).toMatch(/^Usage: q3mesh[^]*\breplay\b[^]*\bdemo\b/);
});
