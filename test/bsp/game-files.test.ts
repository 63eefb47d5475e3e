import { execFileSync } from 'node:child_process';
import { rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { GameFiles, type ServerFiles } from '../../src/bsp';
import { listPk3 } from '../../src/bsp/pk3';
import { buildPk3 } from '../../src/lab/engines/pk3';
import { sampleMap, useFolders } from './support';

jest.mock('node:fs/promises', () => {
  const real = jest.requireActual('node:fs/promises');
  return { ...real, open: jest.fn(real.open), stat: jest.fn(real.stat) };
});

const folderOf = useFolders();
const SERVER: ServerFiles = { game: 'mod', paks: [], referencedPaks: [], referencedPakNames: [] };
const LIMIT = 100;

const textOf = async (files: GameFiles, name: string, server: Partial<ServerFiles> = {}) =>
  (await files.read(name, { ...SERVER, ...server }, LIMIT))?.bytes.toString();

/** The names of the files that were opened since the last call. */
const opened = () =>
  jest
    .mocked(open)
    .mock.calls.splice(0)
    .map(([path]) => basename(String(path)));

describe('the index', () => {
  test('opens only the pk3 that holds the next map', async () => {
    const pk3s = [...'abcdefgh'].map((name) => [`mod/${name}.pk3`, buildPk3({ [`maps/${name}.bsp`]: sampleMap() })]);
    const files = new GameFiles([folderOf({ ...Object.fromEntries(pk3s), 'mod/z.pk3': 'junk' })]);
    const load = (name: string) => files.loadMap({ ...SERVER, name, referencedPaks: [404] });
    await Promise.all([load('a'), load('b')]);
    expect(opened().filter((name) => name > 'c')).toHaveLength(7);
    await load('c');
    expect(new Set(opened())).toEqual(new Set(['c.pk3']));
  });

  test('sees a download, a file replaced under its old size and date, and a removal', async () => {
    const stored = (name: string) => buildPk3({ [name]: name }, { stored: true });
    const folder = folderOf({ 'mod/a.pk3': buildPk3({ new: 'first' }) });
    const files = new GameFiles([folder]);
    const path = join(folder, 'mod/b.pk3');
    const write = (content: Buffer) => {
      writeFileSync(path, content);
      utimesSync(path, 1000, 1000);
      return statSync(path).ctimeMs;
    };
    expect(await textOf(files, 'old')).toBeUndefined();
    write(stored('old').subarray(0, 40));
    expect(await textOf(files, 'old')).toBeUndefined();
    const changed = write(stored('old'));
    expect(await textOf(files, 'old')).toBe('old');
    while (write(stored('new')) === changed);
    expect(await textOf(files, 'new')).toBe('new');
    rmSync(path);
    expect(await textOf(files, 'new')).toBe('first');
  });

  test('a reader asks after each pk3 once', async () => {
    const read = new GameFiles([folderOf({ 'mod/a.pk3': buildPk3({ a: 'one', b: 'two' }) })]).reader(SERVER);
    jest.mocked(stat).mockClear();
    for (const name of ['a', 'b']) expect((await read(name, LIMIT))?.bytes).toHaveLength(3);
    expect(stat).toHaveBeenCalledTimes(1);
  });

  test('tries a file again that the system withheld', async () => {
    const files = new GameFiles([folderOf({ 'mod/a.pk3': buildPk3({ a: 'text' }) })]);
    jest.mocked(open).mockRejectedValueOnce(new Error('EBUSY'));
    expect([await textOf(files, 'a'), await textOf(files, 'a')]).toEqual([undefined, 'text']);
  });

  (process.platform === 'win32' ? test.skip : test)('opens no pipe and no device', async () => {
    const folder = folderOf({ 'mod/a.pk3': buildPk3({ a: 'text' }) });
    execFileSync('mkfifo', [join(folder, 'mod/z.pk3'), join(folder, 'mod/a')]);
    symlinkSync('/dev/zero', join(folder, 'mod/y.pk3'));
    expect(await textOf(new GameFiles([folder, join(folder, 'mod/z.pk3')]), 'a')).toBe('text');
  });
});

describe('any file', () => {
  const both = (text: string) => buildPk3({ 'vm/cgame.qvm': text, 'mod.cfg': text });
  const install = async () => {
    const folder = folderOf({
      'mod/vm/cgame.qvm': 'loose',
      'mod/mod.cfg': 'loose',
      'mod/a.pk3': both('mod'),
      'baseq3/z.pk3': both('base'),
      'baseq3/large': Buffer.alloc(LIMIT + 1),
      'baseq3/y.pk3': buildPk3({ packed: Buffer.alloc(LIMIT + 1) }),
    });
    return { files: new GameFiles([folder]), base: (await listPk3(join(folder, 'baseq3/z.pk3'))).checksums };
  };

  test("comes by the server's lists, and then in the engine's order", async () => {
    const { files, base } = await install();
    const texts = (server: Partial<ServerFiles>) =>
      Promise.all(['VM\\cgame.qvm', 'mod.cfg'].map((name) => textOf(files, name, server)));
    expect(await texts({})).toEqual(['loose', 'loose']);
    expect(await texts({ version: 'Q3 1.32e' })).toEqual(['mod', 'mod']);
    expect(await texts({ game: '' })).toEqual(['base', 'base']);
    expect(await texts({ paks: base })).toEqual(['base', 'base']);
    expect(await texts({ referencedPaks: base })).toEqual(['base', 'loose']);
    expect(await texts({ paks: [404] })).toEqual([undefined, 'loose']);
  });

  test('says whether the server has the same', async () => {
    const { files, base } = await install();
    const read = (referencedPaks: readonly number[]) =>
      files.read('vm/cgame.qvm', { ...SERVER, referencedPaks }, LIMIT);
    expect(await read(base)).toMatchObject({
      asOnServer: true,
      source: expect.stringMatching(/z\.pk3!vm\/cgame\.qvm$/),
    });
    expect(await read([404, ...base])).toMatchObject({ asOnServer: false });
    expect(await read([404])).toMatchObject({ asOnServer: false });
  });

  test.each([
    ['large', 'the limit is 100'],
    ['packed', 'the limit is 100'],
    ['../qkey', 'refusing the file name'],
  ])('%s is refused', async (name, why) => {
    await expect(textOf((await install()).files, name)).rejects.toThrow(why);
  });
});
