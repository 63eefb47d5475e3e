// Not named *.test.ts: scripts/check-package.sh runs it, after installs that need the network, which tests lack.

import { execFileSync } from 'node:child_process';
import { copyFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withLab } from '../../src/lab/engines';

const INSTALLS = process.env.PACKAGE_INSTALLS?.split(':');
if (!INSTALLS) throw new Error('Run this with scripts/check-package.sh.');
const ROOT = join(__dirname, '../..');

const TYPED_USE = `import { loadMap, readSnapshots, type Vec3 } from 'q3mesh';
const map = await loadMap('q3dm17');
for await (const { playerState } of readSnapshots('x')) map.cellAt(playerState.origin satisfies Vec3);
// @ts-expect-error
map.cellAt('here');
`;

describe.each(INSTALLS)('installed by %s', (cwd) => {
  const q3mesh = join(cwd, 'node_modules/.bin/q3mesh');
  const output = (program: string, ...args: string[]) => execFileSync(program, args, { cwd, encoding: 'utf8' });

  test('it holds only what users need', () => {
    const folder = join(cwd, 'node_modules/q3mesh');
    const needed =
      /^(LICENSE|(captures\/)?README\.md|package\.json|captures\/arena-demo.*|src\/status\/page\/.*|dist\/.*\.(js|d\.ts))$/;
    const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) =>
      statSync(join(folder, path)).isFile(),
    );
    expect(files).toContain('LICENSE');
    expect(files.filter((path) => !needed.test(path) || /^dist\/(lab|player|sim)\//.test(path))).toEqual([]);
  });

  test('the demo runs', () => expect(output(q3mesh, 'demo')).toMatch(/\d+ snapshots, 0 violations/));

  test('the API runs, and its types need nothing else', () => {
    copyFileSync(join(ROOT, 'examples/frontier.mjs'), join(cwd, 'frontier.mjs'));
    expect(output(process.execPath, 'frontier.mjs', 'oa_bases3')).toMatch(/^The frontier of/);
    writeFileSync(join(cwd, 'use.mts'), TYPED_USE);
    const flags = ['--noEmit', '--strict', '--module', 'node20', '--lib', 'es2023'];
    expect(output(join(ROOT, 'node_modules/.bin/tsc'), ...flags, 'use.mts')).toBe('');
  });

  test('run carries a real match, and serves its page', () =>
    withLab(async (lab) => {
      const server = await lab.server();
      const address = `127.0.0.1:${lab.freePort()}`;
      const flags = ['--listen', address, '--status', '127.0.0.1:0', '--no-stun'];
      const sidecar = lab.run('installed', [q3mesh, 'run', server.address, ...flags]);
      const [url] = await sidecar.waitFor(/http:\S+/);
      const alice = await lab.client({ name: 'alice', server, via: { address } });
      await alice.gameCommand('say hello');
      await Promise.all([
        server.waitFor('alice: hello'),
        alice.waitFor(/alice.*hello/),
        sidecar.waitFor('Loaded the map'),
      ]);
      expect(await (await fetch(url)).text()).toContain('<title>');
    }));
});
