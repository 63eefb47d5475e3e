import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { directGuid } from '../../src/host/guid';

const folder = mkdtempSync(join(tmpdir(), 'q3mesh-'));
afterAll(() => rmSync(folder, { recursive: true }));

const roots = ['missing', 'other', 'ours'].map((name) => join(folder, name));
for (const root of roots.slice(1)) {
  mkdirSync(root);
  writeFileSync(join(root, 'qkey'), root);
}
const md5 = (text: string) => createHash('md5').update(text).digest('hex').toUpperCase();
const guid = (prefix: string) => md5(prefix + roots[2]);
const listen = [{ address: '127.0.0.1', port: 27961 }];
const server = { address: '2001:db8::1', port: 27960 };

test("finds the game's qkey among others, and makes the GUID of a direct connection", () => {
  expect(directGuid(guid('127.0.0.1:27961'), listen, server, roots)).toBe(guid('[2001:db8::1]:27960'));
});

test('leaves a GUID that is the same on all servers', () => {
  expect(directGuid(guid(''), listen, server, roots)).toBe(guid(''));
});

test('gives up without the right qkey', () => {
  expect(directGuid(guid('127.0.0.1:27961'), listen, server, roots.slice(0, 2))).toBeUndefined();
});

test.each([
  ['.local/state/Quake3', {}],
  ['.local/state/named-by-com_homepath', {}],
  ['.var/app/org.ioquake3.ioquake3/.local/state/Quake3', {}],
  ['moved/Quake3', { XDG_STATE_HOME: join(folder, 'home/moved') }],
])('finds the qkey in ~/%s', (place, env) => {
  const home = join(folder, 'home');
  mkdirSync(join(home, place), { recursive: true });
  writeFileSync(join(home, place, 'qkey'), place);
  expect(directGuid(md5(`127.0.0.1:27961${place}`), listen, server, [], { home, env })).toBe(
    md5(`[2001:db8::1]:27960${place}`),
  );
});

describe('Quake3e', () => {
  const [BASE, MOD, BLANK] = ['a'.repeat(16), 'b'.repeat(16), ' '.repeat(16)];
  const root = join(folder, 'quake3e');
  for (const [game, key] of Object.entries({ baseq3: BASE, cpma: MOD })) {
    mkdirSync(join(root, game), { recursive: true });
    writeFileSync(join(root, game, 'q3key'), `${key}\n// a comment\n`);
  }

  test.each([
    ['no key', `${BLANK}\0${BLANK.slice(1)}`],
    ["the base game's key", `${BASE}\0${BLANK.slice(1)}`],
    ['a mod without a key', BASE + BLANK],
    ["a mod's key", BASE + MOD],
    ['a mod that it has left', `${BASE}\0${MOD.slice(1)}`],
  ])('with %s', (_, keys) => {
    const guidFor = (address: string) => md5(`${keys}\0\0${address}`);
    expect(directGuid(guidFor('127.0.0.1:27961'), listen, server, [root])).toBe(guidFor('[2001:db8::1]:27960'));
    expect(directGuid(guidFor(''), listen, server, [root])).toBe(guidFor(''));
  });
});
