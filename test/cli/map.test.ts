import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Command } from 'commander';
import { readSnapshots } from '../../src';
import { register } from '../../src/cli/map';
import { Arena, ARENA_NAME, buildArena } from '../../src/arena';
import { demoOf } from '../capture/files';
import { capturePath } from '../support/captures';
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

test('finds the bundled arena, and puts several maps into one table', async () => {
  const figures = await json(mapFile);
  const copy = write('copy.bsp', buildArena());
  expect(await json(ARENA_NAME, copy)).toEqual({
    maps: [
      { name: ARENA_NAME, source: ARENA_NAME, ...figures },
      { name: 'copy', source: copy, ...figures },
    ],
  });
  expect((await run(ARENA_NAME, copy)).out).toMatch(/^ +map +cells.*\n +q3mesh_arena +107 .*\n +copy +107 .*\n$/);
});

describe('a capture as a trace', () => {
  test("counts as the text of its players' own positions does, under any name", async () => {
    const capture = capturePath('arena-demo');
    const moments = new Map<number, string[]>();
    for await (const { connection, serverTime, playerState } of readSnapshots(capture)) {
      moments.set(
        serverTime,
        Object.assign(moments.get(serverTime) ?? [], { [connection]: playerState.origin.join(' ') }),
      );
    }
    const text = [...moments.values()].filter(([a, b]) => a && b).map((origins) => origins.join(' '));
    const expected = await json(ARENA_NAME, '--trace', write('demo.txt', text.join('\n')));
    const { out, err } = await run(ARENA_NAME, '--json', '--trace', write('match', readFileSync(capture)));
    expect(err).toBe('');
    // At either end one player may be known from the other's snapshots alone.
    for (const [kind, count] of Object.entries<number>(expected.messages)) {
      expect(Math.abs(JSON.parse(out).messages[kind] - count)).toBeLessThanOrEqual(6);
    }
    expect(expected.messages.frontier).toBeLessThan(0.6 * expected.messages.broadcast);
  });

  test('counts a moment once, however many legs show it', async () => {
    const [legs, one] = [capturePath('arena-meshed'), capturePath('arena-recording')];
    const [all, alone] = [await json(ARENA_NAME, '--trace', legs), await json(ARENA_NAME, '--trace', one)];
    expect(all.messages.ideal / alone.messages.ideal).toBeCloseTo(1, 1);
  });

  test('gives each map its own part, and says which was not played', async () => {
    const other = write('other.bsp', buildArena());
    const { out, err } = await run(ARENA_NAME, other, '--json', '--trace', capturePath('map-change'));
    expect(JSON.parse(out).maps.map(({ missed }: { missed?: number }) => missed)).toEqual([0, undefined]);
    expect(err).toBe('Warning: The trace was played on q3mesh_arena, oa_bases3, not on other.\n');
  });

  test('may be a demo, on a map whose file has another name', async () => {
    const { out, err } = await run(mapFile, '--json', '--trace', write('alone.dm_68', demoOf(5)));
    expect(JSON.parse(out).messages).toEqual({ broadcast: 0, frontier: 0, ideal: 0 });
    expect(err).toBe('Warning: The trace was played on arena, not on q3mesh_arena.\n');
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
  ["another map's capture", () => [mapFile, '--trace', capturePath('dm1-bots')], 'played on oa_dm1, not on'],
  ['a demo without play', () => [mapFile, '--trace', write('empty.dm_68', demoOf(0))], 'no Quake III match'],
  ['a damaged demo', () => [mapFile, '--trace', write('bad.dm_68', 'hello')], 'the demo is damaged'],
  ['a plan of two maps', () => [mapFile, mapFile, '--svg', path('x.svg')], '--svg draws one map'],
  ['a plan in a missing folder', () => [mapFile, '--svg', path('gone/plan.svg')], 'Cannot write'],
  ['a plan in place of its map', () => [mapFile, '--svg', mapFile], 'it is being read'],
  ['a cell out of range', () => [mapFile, '--svg', path('x.svg'), '--pair', '0:9999'], 'no cell 9999'],
  ['a point in solid', () => [mapFile, '--svg', path('x.svg'), '--pair', '-9000,0,0:1'], 'in solid'],
  ['a malformed pair', () => [mapFile, '--svg', path('x.svg'), '--pair', '1,2'], 'Give two cells'],
  ['a pair without a plan', () => [mapFile, '--pair', '1:2'], '--pair needs --svg'],
])('names the cause for %s', async (_, args, cause) => {
  await expect(run(...args())).rejects.toThrow(cause);
});
