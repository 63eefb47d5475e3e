import { lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { SettingsFile } from '../../src/settings';
import { at, folderWith, mockServer, startCli } from '../cli/fixtures';
import { runCli } from '../support/cli';

const fileWith = (content: string | Uint8Array) => new SettingsFile(join(folderWith({ 's.json': content }), 's.json'));
const VIEW = '{\r\n"version": 1, "view": "aim"}\r\n';

test.each([
  ['with CRLF', VIEW],
  ['with a byte order mark', `\ufeff${VIEW}`],
  ['without a version, and with a null', '{"view": "aim", "room": null}'],
])('reads a file %s', (_, content) => {
  expect(fileWith(content).read()).toEqual({ view: 'aim' });
});

test('a missing or empty file has no settings, and reading makes none', () => {
  const folder = folderWith();
  expect(new SettingsFile(join(folder, 'a/b.json')).read()).toEqual({});
  expect(readdirSync(folder)).toEqual([]);
  expect(fileWith('\n').read()).toEqual({});
});

test.each([
  ['{"version": 2, "room": "hunter2"}', /version 2, from a newer q3mesh/],
  ['{"version": "1"}', /must have "version": 1/],
  ['{"room": hunter2}', /not valid JSON/],
  ['{"room": "hunter2",\n"gamePath": ["C:\\Games"]}', /not valid JSON in line 2/],
  [Buffer.from('{"room": "café"}', 'latin1'), /not in UTF-8/],
  ['["hunter2"]', /must hold a JSON object/],
  [' '.repeat(2 << 20), /at most 1 MB/],
])('a file that cannot be read is named and left alone: %#', (content, cause) => {
  const file = fileWith(content);
  for (const act of [() => file.read(), () => file.update({ view: 'aim' })]) {
    expect(act).toThrow(cause);
    expect(act).toThrow(file.path);
    expect(act).not.toThrow('hunter2');
  }
  expect(readFileSync(file.path).equals(Buffer.from(content))).toBe(true);
});

test.each([{ room: '' }, { room: 5 }, { view: 'best' }, { gamePath: '/x' }, { showAddress: 'no' }])(
  'refuses %j',
  (fields) => {
    expect(() => fileWith(JSON.stringify(fields)).read()).toThrow(`wrong "${Object.keys(fields)[0]}"`);
  },
);

test('a change keeps unknown fields and a link, and only the owner can read the file', () => {
  const { path } = fileWith('{"later": [1], "view": "aim"}');
  symlinkSync(path, `${path}.link`);
  new SettingsFile(`${path}.link`).update({ showAddress: false, view: undefined });
  expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual({ version: 1, later: [1], showAddress: false });
  expect([lstatSync(`${path}.link`).isSymbolicLink(), statSync(path).mode & 0o777]).toEqual([true, 0o600]);
});

test("the command saves in the system's usual place, and never prints the secret", async () => {
  const home = folderWith();
  const settings = async (...args: string[]) => {
    const cli = startCli(['settings', ...args], { Q3MESH_SETTINGS: '', XDG_CONFIG_HOME: home, HOME: home });
    expect(await cli.exited).toBe(0);
    return cli.stdout;
  };
  expect(await settings('room', 'hunter2')).toMatch(/^room +\(a secret\)$/m);
  expect(await settings('show-address', 'no')).toMatch(/^show-address +no$/m);
  expect(await settings('room', '--forget')).toMatch(/^room +\(not set\)$/m);
  expect(new SettingsFile(join(home, 'q3mesh/settings.json')).read()).toEqual({ showAddress: false });
});

test.each([[['view', 'best']], [['view']], [['room', '']]])('settings %j is a wrong call', async (args) => {
  expect(await runCli('settings', ...args)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^q3mesh: .*\n$/),
  });
});

test('run takes the settings, warns of a misspelt one, and lets flags and variables override them', async () => {
  const { path } = fileWith('{"room": "hunter2", "gamePath": ["saved"], "veiw": "aim"}');
  const logWith = async (env: Record<string, string>, ...args: string[]) => {
    const flags = ['--listen', '127.0.0.1:0', '--no-stun', '--log-level', 'debug', '--settings', path];
    const cli = startCli(['run', at(await mockServer()), ...flags, ...args], env);
    await cli.logged(/playing/);
    return cli.stderr;
  };
  const saved = await logWith({});
  expect(saved).toContain(`looked for in: ${join(path, '../saved')}, `);
  expect(saved).toMatch(/has "veiw", which this release ignores[^]*room's secret/);
  expect(saved).not.toContain('hunter2');
  expect(await logWith({ Q3MESH_GAME_PATH: 'given' }, '--no-room')).toMatch(
    /Everyone on[^]*for in: given, (?!.*saved)/,
  );
});

test('run says when a named file is missing, and takes "private" from one that is there', async () => {
  const logWith = async (path: string, ...args: string[]) => {
    const cli = startCli(['run', at(await mockServer()), '--listen', '127.0.0.1:0', '--settings', path, ...args]);
    await cli.logged(/playing/);
    return cli.stderr;
  };
  const { path } = fileWith('{"private": true}');
  expect(await logWith(`${path}x`)).toMatch(/there is no .*x, so no settings apply/i);
  expect(await logWith(path)).toContain('No other player learns your IP address');
  expect(await logWith(path, '--no-private')).toContain('Everyone on the server can see');
});

test('a running sidecar follows an answer that the command saves', async () => {
  const { path } = fileWith('');
  const cli = startCli(['run', '--listen', '127.0.0.1:0', '--status', '127.0.0.1:0', '--settings', path]);
  await cli.logged(/Type yes or no/);
  await startCli(['settings', 'show-address', 'yes', '--settings', path]).exited;
  await cli.logged(/may show your address on public servers/);
  await startCli(['settings', 'show-address', 'no', '--settings', path]).exited;
  expect((await cli.logged(/shows your address on no public server.*/))[0]).toContain('command line');
});
