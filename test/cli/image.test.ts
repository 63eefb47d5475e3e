// No Docker engine is needed: the Dockerfile's COPY lines are replayed into a folder, and the command is run from there.

import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { Cli } from '../support/cli';
import { afterThisTest, at, folderWith, mockServer } from './fixtures';

const ROOT = join(__dirname, '../..');
const read = (path: string): string => readFileSync(join(ROOT, path), 'utf8');
const [IGNORED, ...EXCEPTIONS] = read('.dockerignore').trim().split('\n');
const copiesOf = (stage: string): string[][] =>
  (stage.match(/^COPY .*/gm) ?? []).map((line) => line.split(' ').slice(1));

/** Gives the image's main.js. What the build stage makes is taken from this checkout, less what only developers need. */
function replayImage(): string {
  const image = folderWith();
  for (const words of copiesOf(
    read('Dockerfile')
      .split(/^FROM /m)
      .at(-1)!,
  )) {
    const paths = words.filter((word) => !word.startsWith('--'));
    const target = paths.pop()!;
    for (const source of paths.map((path) => (words.includes('--from=build') ? relative('/app', path) : path))) {
      const to = join(image, target, target.endsWith('/') ? basename(source) : '');
      if (source !== 'node_modules') cpSync(join(ROOT, source), to, { recursive: true });
      else linkDependencies(to);
    }
  }
  return join(image, 'dist/cli/main.js');
}

function linkDependencies(folder: string): void {
  for (const name of Object.keys(JSON.parse(read('package.json')).dependencies)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules', name), join(folder, name));
  }
}

test('.dockerignore lets through all that is copied', () => {
  expect(IGNORED).toBe('*');
  const sources = copiesOf(read('Dockerfile'))
    .filter((words) => !words.includes('--from=build'))
    .flatMap((words) => words.slice(0, -1).filter((word) => !word.startsWith('--')));
  expect(sources).toContain('src');
  expect(sources.filter((path) => !EXCEPTIONS.some((line) => `!${path}/`.startsWith(`${line}/`)))).toEqual([]);
});

test('the image runs the demo', async () => {
  const cli = new Cli(['demo'], {}, replayImage());
  expect([await cli.exited, cli.stdout]).toEqual([0, expect.stringMatching(/\d+ snapshots, 0 violations/)]);
});

test('the image serves the status page', async () => {
  const flags = ['--listen', '127.0.0.1:0', '--status', '127.0.0.1:0', '--no-stun'];
  const cli = new Cli(['run', at(await mockServer()), ...flags], {}, replayImage());
  afterThisTest(() => cli.stop());
  const [url] = await cli.logged(/http:\S+/);
  expect(await (await fetch(url)).text()).toContain('<title>');
});
