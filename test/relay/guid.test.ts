import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { directGuid } from '../../src/relay/shell/guid';

const folder = mkdtempSync(join(tmpdir(), 'q3mesh-'));
afterAll(() => rmSync(folder, { recursive: true }));

const roots = ['missing', 'other', 'ours'].map((name) => join(folder, name));
for (const root of roots.slice(1)) {
  mkdirSync(root);
  writeFileSync(join(root, 'qkey'), root);
}
const guid = (prefix: string) =>
  createHash('md5')
    .update(prefix + roots[2])
    .digest('hex')
    .toUpperCase();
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
