import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ALIAS_PORTS, AliasTable, MAX_REMEMBERED } from '../../src/browse/alias-table';
import { guardConfigurations, masterArguments } from '../../src/games';
import { askMaster, Master } from '../../src/lab/engines/master';
import { VersionedFile } from '../../src/settings';
import { writeInto } from '../../src/lab/engines/launch';
import { afterThisTest, ask, at, bound, folderWith, mockServer, startCli } from '../cli/fixtures';

const serverAt = (n: number) => ({ address: '192.0.2.1', port: 1 + n });

test('the table is bounded, keeps joined servers longest, and hands out no port that it remembers', () => {
  const file = new VersionedFile(join(folderWith(), 'aliases.json'));
  const table = new AliasTable(file);
  const first = { server: serverAt(0), port: table.nextPort(), joined: true };
  table.remember(first);
  for (let n = 1; n < 7000; n++) {
    const port = table.nextPort();
    expect(port).not.toBe(first.port);
    table.remember({ server: serverAt(n), port, joined: false });
  }
  table.save();
  const again = new AliasTable(file);
  expect([again.all.length, again.get(first.server), again.nextPort()]).toEqual([
    MAX_REMEMBERED,
    first,
    table.nextPort(),
  ]);
});

test('what two sidecars remember at once is both kept', () => {
  const file = new VersionedFile(join(folderWith(), 'aliases.json'));
  [new AliasTable(file), new AliasTable(file)].forEach((table, n) => {
    table.remember({ server: serverAt(n), port: 21_000 + n, joined: true });
    table.save();
  });
  expect(new AliasTable(file).all).toHaveLength(2);
});

async function browse(settings: string, servers: string[]) {
  const master = await Master.start(servers);
  afterThisTest(() => master.close());
  const cli = startCli(['run', '--listen', '127.0.0.1:0', '--master', master.address, '--settings', settings]);
  const [, own] = await cli.logged(/sv_master1 (\S+)/);
  return { cli, own, ports: async () => (await askMaster(own)).map(({ port }) => port) };
}

test('an alias that has answered leads to its server after a restart, whatever the masters say then', async () => {
  const settings = join(folderWith(), 'settings.json');
  const [one, two, game] = [at(await mockServer({ n: 1 })), at(await mockServer({ n: 2 })), await bound()];
  const before = await browse(settings, [one]);
  const [port] = await before.ports();
  expect(await ask(game, port, 'getstatus')).toBe('\\n\\1\n');
  expect(await ask(await bound(), Number(before.own.split(':')[1]), 'getchallenge')).toMatch(/Pick one/);
  expect(await before.cli.stop()).toBe(0);

  const after = await browse(settings, [two, one]);
  expect(await ask(await bound(), port, 'getchallenge 1')).toBe('getchallenge');
  expect((await after.ports()).indexOf(port)).toBe(1);
});

test('a sidecar gives out no alias that another has remembered since it started', async () => {
  const settings = join(folderWith(), 'settings.json');
  const early = await browse(settings, [at(await mockServer())]);
  const late = await browse(settings, [at(await mockServer())]);
  const [port] = await late.ports();
  await ask(await bound(), port, 'getstatus');
  await late.cli.stop();
  expect(await early.ports()).toEqual([expect.not.closeTo(port, 0)]);
});

test('a damaged table is named and left alone, and the lists still work', async () => {
  const folder = folderWith({ 's.aliases.json': '{"aliases": [5]}' });
  const { cli, ports } = await browse(join(folder, 's.json'), [at(await mockServer())]);
  const [port] = await ports();
  expect(port).toBeGreaterThanOrEqual(ALIAS_PORTS.first + ALIAS_PORTS.count);
  expect(await ask(await bound(), port, 'getstatus')).toBe('\\\n');
  await cli.stop();
  expect(cli.stderr).toMatch(/warn .*s\.aliases\.json is damaged/);
  expect(readFileSync(join(folder, 's.aliases.json'), 'utf8')).toBe('{"aliases": [5]}');
});

test.each([
  ['quake3e.x64', 3],
  ['ioquake3', 2],
  ['openarena', 2],
  ['openarena.exe', 1],
])('%s has %i masters of its own replaced', (program, count) => {
  expect(masterArguments(`/games/${program}`, 'us').filter((word) => word === 'us')).toHaveLength(count);
});

test("a configuration gets back the player's masters, loses what a crash has left of ours, and keeps all else", () => {
  const text = (...lines: string[]) => Buffer.from(`${lines.join('\r\n')}\r\n`, 'latin1');
  const root = folderWith({ 'baseq3/q3config.cfg': text('seta sv_master1 "us"', 'seta sv_master2 "theirs"') });
  const restore = guardConfigurations(
    [root, join(root, 'absent')],
    'us',
    new VersionedFile(join(root, 'restore.json')),
  );
  writeInto(root, 'baseq3/q3config.cfg', text('seta name "J\xf6rg"', 'seta sv_master1 "us"', 'seta sv_master2 "us"'));
  expect(restore()).toEqual([]);
  expect(readFileSync(join(root, 'baseq3/q3config.cfg'))).toEqual(
    text('seta name "J\xf6rg"', 'seta sv_master2 "theirs"'),
  );
});

test("after a crash of ours, the next start puts the player's master back, whatever its own port", () => {
  const root = folderWith({ 'baseq3/q3config.cfg': 'seta sv_master1 "theirs"\n' });
  const start = (address: string) => guardConfigurations([root], address, new VersionedFile(join(root, 'r.json')));
  start('us:1');
  writeInto(root, 'baseq3/q3config.cfg', 'seta sv_master1 "us:1"\n');
  start('us:2');
  expect(readFileSync(join(root, 'baseq3/q3config.cfg'), 'utf8')).toBe('seta sv_master1 "theirs"\n');
});
