import { symlinkSync, truncateSync } from 'node:fs';
import { join, relative } from 'node:path';
import { defaultRoots, loadMap, loadMapFile, MapError, MapLimit, type MapRequest, parseMap } from '../../src/bsp';
import { md4 } from '../../src/bsp/md4';
import { listPk3 } from '../../src/bsp/pk3';
import { runAtOnce } from '../../src/bsp/steps';
import { oddPk3s } from '../support/odd-pk3s';
import { buildPk3 } from '../../src/lab/engines/pk3';
import { sampleMap, useFolders } from './support';

const folderOf = useFolders();
const MAP = sampleMap();
const REQUEST: MapRequest = { name: 'dm', game: '', paks: [], referencedPaks: [], referencedPakNames: [] };

/** Each tag gives another checksum. */
const pak = (tag: string) => buildPk3({ 'maps/dm.bsp': MAP, tag });
const paks = (...paths: string[]) => Object.fromEntries(paths.map((path) => [path, pak(path)]));
const checksumOf = async (folder: string, path: string) => (await listPk3(join(folder, path))).checksums[0];

async function chosen(folder: string, request: Partial<MapRequest> = {}, roots = ['.']): Promise<string> {
  const { source } = await loadMap(
    { ...REQUEST, ...request },
    roots.map((root) => join(folder, root)),
  );
  return relative(folder, source.split('!')[0]).replaceAll('\\', '/');
}

describe('search order', () => {
  const order = [
    'home/mod/maps/dm.bsp',
    'home/mod/_x.pk3',
    'home/mod/Z.PK3',
    'home/mod/m.pk3dir/maps/dm.bsp',
    'home/mod/a.pk3',
    'base/mod/z.pk3',
    'home/baseoa/a.pk3',
    'base/baseoa/maps/dm.bsp',
    'base/baseoa/z.pk3',
    'home/baseq3/z.pk3',
  ];
  test.each(order.map((path, rank) => [path, rank] as const))('%s beats all that follow it', async (path, rank) => {
    const files = order.slice(rank).map((file) => [file, file.endsWith('.bsp') ? MAP : pak(file)]);
    const folder = folderOf({ ...Object.fromEntries(files), ...paks('home/baseq3/a.pk3', 'home/other/z.pk3') });
    expect(await chosen(folder, { game: 'mod', baseGame: 'baseoa' }, ['missing', 'home', 'base'])).toBe(path);
  });

  test("a pure server's list decides, whatever the names", async () => {
    const folder = folderOf({
      ...paks('baseq3/a.pk3', 'baseq3/m.pk3', 'baseq3/z.pk3'),
      'baseq3/b.pk3': buildPk3({ other: 'x' }),
      'baseq3/maps/dm.bsp': MAP,
    });
    const [a, b, m, z] = await Promise.all([...'abmz'].map((name) => checksumOf(folder, `baseq3/${name}.pk3`)));
    expect(await chosen(folder, { paks: [b, a, z], referencedPaks: [z] })).toBe('baseq3/a.pk3');
    expect(await chosen(folder, { paks: [404, m, a] })).toBe('baseq3/m.pk3');
    expect(await chosen(folder, { referencedPaks: [b, m] })).toBe('baseq3/m.pk3');
    expect(await chosen(folder, { paks: [404, b] })).toBe('baseq3/maps/dm.bsp');
  });

  test('Quake3e takes a loose map only if no pk3 holds it', async () => {
    const folder = folderOf({ 'mod/maps/dm.bsp': MAP, ...paks('baseq3/a.pk3') });
    expect(await chosen(folder, { game: 'mod', version: 'Q3 1.32e linux-x86_64' })).toBe('baseq3/a.pk3');
    expect(await chosen(folder, { game: 'mod', version: 'ioq3 1.36' })).toBe('mod/maps/dm.bsp');
  });

  test.each(['Q3 1.32e', 'ioq3 1.36'])('%s plays on a loose map if none of its pk3s holds it', async (version) => {
    const folder = folderOf({ ...paks('mod/z.pk3'), 'baseq3/maps/dm.bsp': MAP, 'baseq3/b.pk3': buildPk3({ a: 'x' }) });
    const b = await checksumOf(folder, 'baseq3/b.pk3');
    expect(await chosen(folder, { game: 'mod', version, referencedPaks: [b] })).toBe('baseq3/maps/dm.bsp');
    expect(await chosen(folder, { game: 'mod', version, referencedPaks: [404, b] })).toBe('mod/z.pk3');
  });

  test('the names of referenced pk3s reveal the base game', async () => {
    const folder = folderOf(paks('baseq3/a.pk3', 'standalone/a.pk3'));
    expect(await chosen(folder, { referencedPakNames: ['../x', 'standalone/pak0'] })).toBe('standalone/a.pk3');
  });

  test('letter case and the kind of slash do not matter', async () => {
    const folder = folderOf({ 'MOD/Maps/Loose.BSP': MAP, 'BaseQ3/a.pk3': buildPk3({ 'MAPS\\Sub\\Dm.bsp': MAP }) });
    expect(await chosen(folder, { name: 'lOOSE', game: 'mod' })).toBe('MOD/Maps/Loose.BSP');
    expect(await chosen(folder, { name: 'sub/DM' })).toBe('BaseQ3/a.pk3');
  });

  test.each(['mine/dm.bsp', 'mine/maps/dm.bsp', 'mine/a.pk3'])('a given folder may hold %s itself', async (path) => {
    const folder = folderOf({ [path]: path.endsWith('.bsp') ? MAP : pak(path), ...paks('game/baseq3/z.pk3') });
    expect(await chosen(folder, {}, ['mine', 'game'])).toBe(path);
  });

  test('a given game folder keeps its rank', async () => {
    const folder = folderOf(paks('one/baseq3/a.pk3', 'two/mod/a.pk3'));
    expect(await chosen(folder, {}, ['one/baseq3', 'two'])).toBe('one/baseq3/a.pk3');
    expect(await chosen(folder, { game: 'mod' }, ['one/baseq3', 'two'])).toBe('two/mod/a.pk3');
  });

  test('links are followed, and what is no pk3 is passed over', async () => {
    const folder = folderOf({ real: pak('a'), 'baseq3/z.pk3': 'junk', 'baseq3/y.pk3/file': '' });
    symlinkSync(join(folder, 'real'), join(folder, 'baseq3/a.pk3'));
    symlinkSync(join(folder, 'gone'), join(folder, 'baseq3/x.pk3'));
    expect(await chosen(folder)).toBe('baseq3/a.pk3');
  });
});

test.each(oddPk3s(MAP))('a pk3 with $what gives its map', async ({ name, pk3 }) => {
  const folder = folderOf({ 'baseq3/odd.pk3': pk3 });
  const { hash } = parseMap(MAP);
  expect((await loadMap({ ...REQUEST, name }, [folder])).map.hash).toEqual(hash);
  expect((await loadMapFile(join(folder, 'baseq3/odd.pk3'))).map.hash).toEqual(hash);
});

describe('refusals', () => {
  test.each<Partial<MapRequest>>([
    { name: '../../secret' },
    { name: '/etc/passwd' },
    { name: 'c:dm' },
    { name: '' },
    { name: 'dm\n\x1b[2J\x9b' },
    { name: 'x'.repeat(999) },
    { game: '..' },
    { game: 'a/b' },
    { game: 'a\\b' },
  ])('an unsafe name from the server, %#', async (request) => {
    const folder = folderOf({ 'secret.bsp': MAP, ...paks('baseq3/a.pk3') });
    await expect(chosen(folder, request)).rejects.toThrow(/^refusing the (map name|game folder) "[ -~]{0,64}"$/);
  });

  test('a missing map says where it looked', async () => {
    const folder = folderOf({ 'baseoa/bad.pk3': 'junk' });
    const base = join(folder, 'baseoa');
    await expect(chosen(folder)).rejects.toEqual(
      new MapError(`maps/dm.bsp is not in ${base}; could not read ${join(base, 'bad.pk3')}`),
    );
    await expect(chosen(folder, {}, ['none'])).rejects.toThrow(`${join(folder, 'none')} (no game folder found)`);
  });

  test('a broken map is named, and no other version takes its place', async () => {
    const folder = folderOf({ 'baseq3/z.pk3': buildPk3({ 'maps/dm.bsp': 'junk' }), ...paks('baseq3/a.pk3') });
    await expect(chosen(folder)).rejects.toThrow(/z\.pk3!maps\/dm\.bsp: not a map/);
  });

  test('a file or an entry past the limit is refused unread', async () => {
    const bomb = buildPk3({ 'maps/dm.bsp': MAP });
    bomb.writeUInt32LE(0xfffffff0, bomb.lastIndexOf('PK\x01\x02') + 24);
    const folder = folderOf({ 'bomb.pk3': bomb, 'huge.bsp': MAP });
    truncateSync(join(folder, 'huge.bsp'), MapLimit.fileBytes + 1);
    for (const name of ['bomb.pk3', 'huge.bsp']) {
      await expect(loadMapFile(join(folder, name))).rejects.toThrow(`the limit is ${MapLimit.fileBytes}`);
    }
  });

  test.each([-1, 1])('an entry whose size is wrong by %d is refused', async (error) => {
    const lying = buildPk3({ 'maps/dm.bsp': MAP });
    lying.writeUInt32LE(MAP.length + error, lying.lastIndexOf('PK\x01\x02') + 24);
    await expect(loadMapFile(join(folderOf({ lying }), 'lying'))).rejects.toThrow(/unreadable pk3: .* bytes/);
  });
});

describe('a file that the user names', () => {
  const two = buildPk3({ 'maps/a.bsp': MAP, 'maps/b\x1b.bsp': MAP }, { stored: true });

  test('is told by content, and a pk3 gives its only map, its namesake or the one asked for', async () => {
    const folder = folderOf({ 'map.pk3': MAP, 'pak.bsp': pak(''), 'A.pk3': two, 'two.pk3': two });
    const source = async (file: string, name?: string) => (await loadMapFile(join(folder, file), name)).source;
    expect(await source('map.pk3')).toBe(join(folder, 'map.pk3'));
    expect(await source('pak.bsp')).toMatch(/!maps\/dm\.bsp$/);
    expect(await source('A.pk3')).toMatch(/!maps\/a\.bsp$/);
    expect(await source('two.pk3', 'A')).toMatch(/!maps\/a\.bsp$/);
  });

  test.each([
    ['two.pk3', 'the pk3 holds 2 maps, so name one: a, b?'],
    ['none.pk3', 'the pk3 holds no map'],
    ['empty', 'not a map: the file is empty'],
    ['absent', 'no such file'],
    ['.', 'a folder, not a map'],
  ])('%s: %s', async (name, why) => {
    const path = join(folderOf({ 'two.pk3': two, 'none.pk3': buildPk3({ a: 'b' }), empty: '' }), name);
    await expect(loadMapFile(path)).rejects.toEqual(new MapError(`${path}: ${why}`));
  });
});

test.each([
  ['', '31d6cfe0d16ae931b73c59d7e0c089c0'],
  ['abc', 'a448017aaf21d8525fc10ae87aa6729d'],
  ['ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789', '043f8582f241db351ce627e153e7f0e4'],
  ['1234567890'.repeat(8), 'e33b4ddc9c38f2199c3e7b164fcc0536'],
])('MD4 of "%s" is as in RFC 1320', (text, digest) => {
  expect(Buffer.from(Int32Array.from(runAtOnce(md4(Buffer.from(text)))).buffer).toString('hex')).toBe(digest);
});

test("a pk3's checksum ignores names and empty entries, but not order", async () => {
  const folder = folderOf({
    plain: buildPk3({ a: 'one', b: 'two' }),
    padded: buildPk3({ 'dir/': '', x: 'one', y: 'two' }),
    swapped: buildPk3({ b: 'two', a: 'one' }),
  });
  expect(await checksumOf(folder, 'padded')).toBe(await checksumOf(folder, 'plain'));
  expect(await checksumOf(folder, 'swapped')).not.toBe(await checksumOf(folder, 'plain'));
});

test.each([
  ['linux', { XDG_DATA_HOME: '/data' }, '/home/p', ['/home/p/.openarena', '/data/Quake3', '/usr/lib/openarena']],
  ['linux', {}, '/p', ['/p/.config/Quake3', '/p/.local/share/Quake3', '/p/.local/state/Quake3', '/opt/quake3']],
  [
    'linux',
    {},
    '/p',
    [
      '/p/.var/app/ws.openarena.OpenArena/.openarena',
      ...['/p/.local/share', '/var/lib'].map(
        (folder) => `${folder}/flatpak/app/ws.openarena.OpenArena/current/active/files/share/openarena`,
      ),
    ],
  ],
  ['win32', {}, 'C:\\p', ['C:\\p\\AppData\\Roaming\\Quake3', 'C:\\Program Files\\ioq3']],
  ['darwin', {}, '/Users/p', ['/Users/p/Library/Application Support/Quake3', '/Applications/ioquake3']],
  ['win32', { APPDATA: 'D:\\Data' }, 'C:\\Users\\p', ['D:\\Data\\OpenArena', 'C:\\Program Files (x86)\\ioquake3']],
])('on %s, homes come before installations', (platform, env, home, expected) => {
  expect(defaultRoots(platform, env, home).filter((root) => expected.includes(root))).toEqual(expected);
});
