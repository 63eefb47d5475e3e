// docs/contributing.md has the rule for what is run. It is here because some examples need OpenArena's maps.

import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { folderWith } from '../cli/fixtures';
import { MAIN, runCli } from '../support/cli';
import { BLOCKS, isJestTest, ROOT } from '../support/docs';

const NEEDS_NO_SERVER = /^(q3mesh (inspect|replay|map|demo)\b|node examples\/)/;

const PROGRAMS = BLOCKS.filter(({ language }) => /^(m?js|ts|javascript|typescript)$/.test(language));
const LINES = BLOCKS.filter(({ language }) => /^(sh|bash|shell)$/.test(language)).flatMap(({ place, code }) =>
  code
    .replaceAll('\\\n', ' ')
    .split('\n')
    .map((line) => ({ place, line: line.replace(/(^|\s)#.*/, '').trim() })),
);

/** Like the root of a built clone, with the command on the PATH. What an example writes stays out of the real one. */
function scratchClone() {
  const cwd = folderWith({
    'package.json': '{}',
    'bin/q3mesh': `#!/bin/sh\nexec "${process.execPath}" "${MAIN}" "$@"`,
  });
  for (const name of ['captures', 'examples', 'src', 'tsconfig.json']) symlinkSync(join(ROOT, name), join(cwd, name));
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(ROOT, join(cwd, 'node_modules/q3mesh'));
  const env = { ...process.env, PATH: join(cwd, 'bin') + delimiter + process.env.PATH };
  return { cwd, run: (program: string, ...args: string[]) => promisify(execFile)(program, args, { cwd, env }) };
}

test('the docs are searched for examples of each kind', () => {
  expect(new Set(PROGRAMS.map((block) => (isJestTest(block) ? 'jest' : block.language)))).toEqual(
    new Set(['js', 'ts', 'jest']),
  );
  expect(LINES.filter(({ line }) => NEEDS_NO_SERVER.test(line)).length).toBeGreaterThan(5);
});

test.each(PROGRAMS)('the program at $place runs', async (block) => {
  const { cwd, run } = scratchClone();
  const isTypeScript = block.language.startsWith('t');
  const file = isJestTest(block) ? 'example.test.js' : isTypeScript ? 'example.ts' : 'example.mjs';
  writeFileSync(join(cwd, file), block.code);
  if (isJestTest(block)) {
    const { stderr } = await run(join(ROOT, 'node_modules/.bin/jest'), '--transform', '{}', file);
    return expect(stderr).toMatch(/Tests: +\d+ passed/);
  }
  const loader = isTypeScript ? ['-r', require.resolve('@swc-node/register')] : [];
  expect(await run(process.execPath, ...loader, file)).toEqual({ stdout: expect.stringMatching(/\d/), stderr: '' });
});

test.each(LINES.filter(({ line }) => NEEDS_NO_SERVER.test(line)))('$place: $line', async ({ line }) => {
  const { stdout, stderr } = await scratchClone().run('bash', '-o', 'pipefail', '-c', line);
  expect(stdout).not.toBe('');
  expect(stderr).not.toMatch(/^\s+at /m);
});

test('the commands that need a server have the flags that the docs give them', async () => {
  const helps = new Map<string, string>();
  for (const { place, line } of LINES.filter(({ line }) => !NEEDS_NO_SERVER.test(line))) {
    const [, command, rest] = /^(?:\w+=\S+ )*(?:q3mesh|npm start --) ([a-z]+)(.*?)(?: -- |[|;&>]|$)/.exec(line) ?? [];
    if (!command) continue;
    if (!helps.has(command)) helps.set(command, (await runCli(command, '--help')).stdout);
    const words = [`q3mesh ${command}`, ...(rest.match(/--[\w-]+/g) ?? [])];
    expect({ place, unknown: words.filter((word) => !helps.get(command)!.includes(`${word} `)) }).toEqual({
      place,
      unknown: [],
    });
  }
  expect(helps.size).toBeGreaterThan(0);
});

test('the npm scripts that the docs run exist', () => {
  const { scripts } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const named = LINES.flatMap(({ line }) => /^npm run ([\w:-]+)/.exec(line)?.[1] ?? []);
  expect(Object.keys(scripts)).toEqual(expect.arrayContaining(named));
});

test("the peeker's advantage is about the lag with which the holder sees the peeker", async () => {
  const args = ['-r', '@swc-node/register', 'bench/research.ts', 'peek', '--runs', '1', '--count', '1'];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: ROOT });
  const advantage = (pair: string) => Number(new RegExp(`^${pair} +(-?\\d+)`, 'm').exec(stdout)![1]);
  expect(advantage('plain +plain')).toBeGreaterThan(80);
  expect(advantage('meshed +plain')).toBeGreaterThan(80);
  expect(Math.abs(advantage('meshed +meshed'))).toBeLessThan(25);
});
