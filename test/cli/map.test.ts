import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Command } from 'commander';
import { register } from '../../src/cli/map';
import { Arena, ARENA_NAME, buildArena } from '../../src/arena';
import { Cli } from '../support/cli';

const folder = mkdtempSync(join(tmpdir(), 'q3mesh mapé '));
const path = (name: string) => join(folder, name);
const mapFile = path(`baseoa/maps/${ARENA_NAME}.bsp`);
const { hall, far } = Arena.rooms;

function write(name: string, content: string | Buffer): string {
  writeFileSync(path(name), content);
  return path(name);
}

async function run(...args: string[]): Promise<{ out: string; err: string }> {
  const written = { out: '', err: '' };
  const spies = [
    jest.spyOn(process.stdout, 'write').mockImplementation((text) => Boolean((written.out += text))),
    jest.spyOn(process.stderr, 'write').mockImplementation((text) => Boolean((written.err += text))),
  ];
  const program = new Command().exitOverride();
  register(program);
  await program.parseAsync(['map', ...args], { from: 'user' }).finally(() => spies.forEach((spy) => spy.mockRestore()));
  return written;
}

const json = async (...args: string[]) => JSON.parse((await run(...args, '--json')).out);

beforeAll(() => {
  mkdirSync(path('baseoa/maps'), { recursive: true });
  writeFileSync(mapFile, buildArena());
});
afterAll(() => rmSync(folder, { recursive: true }));

test('a file, and a name in any case, give the same figures', async () => {
  const figures = await json(mapFile);
  expect(Object.keys(figures)).toEqual(['clusters', 'visibleShare', 'frontierShare']);
  expect(figures.visibleShare).toBeLessThan(0.5);
  expect(figures.frontierShare).toBeGreaterThan(0.5);
  expect(await json(ARENA_NAME.toUpperCase(), '--game-path', path('nowhere'), '--game-path', folder)).toEqual(figures);
});

test('counts the messages of a trace', async () => {
  const lines = [far, far, far, hall].map((other) => [...hall, ...other].join('\t'));
  const trace = write('walk é.txt.gz', gzipSync(lines.join('\r\n\r\n')));
  const messages = { broadcast: 8, frontier: 4, ideal: 2 };
  expect(await json(mapFile, '--trace', trace)).toMatchObject({ messages, missed: 0 });
  expect(await run(mapFile, '--trace', trace)).toEqual({
    out: expect.stringContaining('4 (50.0%) with frontiers, 2.000 times the ideal'),
    err: '',
  });
});

test('a long trace needs no more memory than a short one', async () => {
  const samples = 500_000;
  const trace = write('long.txt', `${[...hall, ...far].join(' ')}\n`.repeat(samples));
  const cli = new Cli(['map', mapFile, '--trace', trace, '--json'], { NODE_OPTIONS: '--max-old-space-size=32' });
  expect([await cli.exited, cli.stderr]).toEqual([0, '']);
  expect(JSON.parse(cli.stdout).messages.broadcast).toBe(2 * samples);
}, 30_000);

test("warns of another map's trace on standard error", async () => {
  const { out, err } = await run(mapFile, '--json', '--trace', write('lost.txt', '9000 9000 0 9000 0 0'));
  expect(JSON.parse(out).missed).toBe(0);
  expect(err).toContain('another map');
});

test('draws the same plan for two points as for their cells', async () => {
  await run(mapFile, '--svg', path('points.svg'), '--pair', `${hall}:${far}`);
  const svg = readFileSync(path('points.svg'), 'utf8');
  const cells = [...svg.matchAll(/grown from cell (\d+)/g)].map((match) => match[1]);
  await run(mapFile, '--svg', path('cells.svg'), '--pair', cells.join(':'));
  expect(readFileSync(path('cells.svg'), 'utf8')).toBe(svg);
});

test.each([
  ['an unknown name', () => ['no_such_map', '--game-path', folder], 'maps/no_such_map.bsp is not in'],
  ['a missing file', () => [path('gone\x1b[2J\n.bsp')], 'gone?[2J?.bsp: no such file'],
  ['a folder', () => [folder], 'a folder'],
  ['an empty file', () => [write('empty.bsp', '')], 'empty'],
  ["another game's map", () => [write('base1.bsp', 'IBSP\x26\0\0\0')], 'Quake II'],
  ['a missing trace', () => [mapFile, '--trace', path('gone.txt')], 'gone.txt: no such file'],
  ['a folder for a trace', () => [mapFile, '--trace', folder], 'it is a folder'],
  ['a broken trace', () => [mapFile, '--trace', write('bad.txt', '1 2 3\nx y z')], 'bad.txt: line 2 has "x"'],
  ['a plan in a missing folder', () => [mapFile, '--svg', path('gone/plan.svg')], 'Cannot write'],
  ['a plan in place of its map', () => [mapFile, '--svg', mapFile], 'it is being read'],
  ['a cell out of range', () => [mapFile, '--svg', path('x.svg'), '--pair', '0:9999'], 'no cell 9999'],
  ['a point in solid', () => [mapFile, '--svg', path('x.svg'), '--pair', '-9000,0,0:1'], 'in solid'],
  ['a malformed pair', () => [mapFile, '--svg', path('x.svg'), '--pair', '1,2'], 'Give two cells'],
  ['a pair without a plan', () => [mapFile, '--pair', '1:2'], '--pair needs --svg'],
])('names the cause for %s', async (_, args, cause) => {
  await expect(run(...args())).rejects.toThrow(cause);
});
