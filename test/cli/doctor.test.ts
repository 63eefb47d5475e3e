import { join } from 'node:path';
import type { Finding } from '../../src/cli/doctor-finding';
import { checkNode, examineInstallation } from '../../src/cli/doctor-machine';
import { thisComputer } from '../../src/games';
import { ARENA_NAME, buildArena } from '../../src/arena';
import { toyCgame } from '../qvm/toy-cgame';
import { stunAnswer } from '../support/stun';
import { at, bound, folderWith, mockServer, startCli, takeDefaultPort } from './fixtures';

const ARENA = buildArena();
const STOCK = { sv_hostname: '^1Red\x1b[2J', protocol: 68, gamename: 'baseq3', mapname: ARENA_NAME };

function startDoctor(...args: string[]) {
  const HOME = folderWith({
    'bin/ioquake3': '',
    '.q3a/qkey': '',
    [`.q3a/baseq3/maps/${ARENA_NAME}.bsp`]: ARENA,
    '.q3a/toy/vm/cgame.qvm': toyCgame(),
  });
  return startCli(['doctor', ...args], { HOME, PATH: join(HOME, 'bin') });
}

async function doctor(...args: string[]) {
  const cli = startDoctor(...args, '--json');
  const status = await cli.exited;
  const { ok, findings } = JSON.parse(cli.stdout) as { ok: boolean; findings: Finding[] };
  expect(ok).toBe(status === 0);
  expect(cli.stderr).toMatch(ok ? /^$/ : /^q3mesh: A match could not start\. .*\n$/);
  for (const finding of findings) expect(finding.advice === null).toBe(finding.status === 'ok');
  const found = Object.fromEntries(findings.map((f) => [f.check, `${f.status}: ${f.message} ${f.advice ?? ''}`]));
  return { status, found };
}

const withServer = async (info: object, ...args: string[]) =>
  doctor(at(await mockServer({ ...STOCK, ...info })), '--listen', '127.0.0.1:0', ...args);

test('a good machine and a stock server pass every check, and STUN is left alone', async () => {
  const { status, found } = await withServer({});
  const { stun, router, relay, ...rest } = found;
  expect([router, relay]).toEqual(Array(2).fill(expect.stringMatching(/^skipped/)));
  expect([status, stun]).toEqual([0, expect.stringMatching(/^skipped: Not checked/)]);
  expect(Object.keys(rest).join(' ')).toBe(
    'node game maps qkey ports server protocol mod map predictor lag-compensation opt-out gain route',
  );
  expect(Object.values(rest).filter((text) => !text.startsWith('ok'))).toEqual([]);
  expect(found.server).toContain('"Red?[2J"');
  expect(found.gain).toMatch(/About \d+ of \d+ ms/);
});

test.each([
  [{ q3mesh: 0 }, 0, { 'opt-out': /^warning/, gain: /^skipped.*"opt-out"/ }],
  [{ mapname: 'elsewhere' }, 0, { map: /^warning: maps\/elsewhere.bsp is not in .*--game-path/, gain: /^skipped/ }],
  [{ g_unlagged: 1 }, 0, { 'lag-compensation': /^ok.*rewinds shots.*every opponent/, gain: /^ok: About [1-9]/ }],
  [{ gamename: 'cpma' }, 0, { 'lag-compensation': /^warning/, gain: /^warning: None.*fresh would gain about [1-9]/ }],
  [{ gamename: 'cpma', g_needpass: 1 }, 0, { predictor: /^warning.*no vm\/cgame.qvm/, server: /^warning.*password/ }],
  [{ gamename: 'other', fs_game: 'toy' }, 0, { predictor: /^ok.*otherwise .*toy.vm.cgame.qvm/ }],
  [{ protocol: 84 }, 1, { protocol: /^failure: Protocol 84/, gain: /^skipped/ }],
])('a server with %j gives status %i', async (info, expected, findings) => {
  const { status, found } = await withServer(info);
  expect(status).toBe(expected);
  for (const [check, text] of Object.entries(findings)) expect(found[check]).toMatch(text);
});

test('a server that is silent, or has no address, is a failure', async () => {
  // No resolver sends a query for a label of over 63 characters.
  const [silent, unknown] = await Promise.all([doctor(at(await bound())), doctor(`${'x'.repeat(70)}.invalid`)]);
  expect([silent.status, silent.found.server]).toEqual([1, expect.stringMatching(/^failure.*does not answer/)]);
  expect([unknown.status, unknown.found.server]).toEqual([1, expect.stringMatching(/^failure: Cannot find the host/)]);
});

test('a taken port is a failure only if it was asked for', async () => {
  await takeDefaultPort();
  const [usual, asked] = await Promise.all([doctor(), doctor('--mesh', at(await bound()))]);
  expect([usual.status, usual.found.ports]).toEqual([0, expect.stringMatching(/^warning.*in use.*--listen/)]);
  expect([asked.status, asked.found.ports]).toEqual([1, expect.stringMatching(/^failure.*for peers/)]);
});

test('asks the STUN server that it is given, and prints for people', async () => {
  const stun = await bound();
  stun.on('message', (request, { address, port }) =>
    stun.send(stunAnswer(request, { address: '203.0.113.9', port }), port, address),
  );
  const cli = startDoctor('--stun', at(stun));
  expect(await cli.exited).toBe(0);
  expect(cli.stdout).toMatch(/^ok +stun +Your public address is 203\.0\.113\.9\.$/m);
});

test('without a game, its files decide whether a match could start', () => {
  const statuses = (folder: string) => {
    const namesIn = (path: string) => (path.startsWith(folder) ? thisComputer.namesIn(path) : []);
    return examineInstallation(undefined, [folder], { ...thisComputer, namesIn }).findings.map(({ status }) => status);
  };
  expect(statuses(folderWith())).toEqual(['failure', 'warning', 'warning']);
  expect(statuses(folderWith({ 'baseq3/pak0.pk3': '', qkey: '' }))).toEqual(['warning', 'ok', 'ok']);
});

test('a player of Quake3e is not sent looking for a qkey', () => {
  const folder = folderWith({ 'quake3e.x64': '', 'baseq3/q3key': '' });
  expect(examineInstallation(join(folder, 'quake3e.x64'), []).findings.at(-1)).toMatchObject({
    status: 'ok',
    message: expect.stringContaining(join(folder, 'baseq3/q3key')),
  });
});

test('Node 18 is too old', () => {
  expect(['18.20.4', '20.0.0', '100.1.0'].map((version) => checkNode(version).status)).toEqual(['failure', 'ok', 'ok']);
});
