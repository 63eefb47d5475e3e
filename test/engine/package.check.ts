// Not named *.test.ts: scripts/check-package.sh runs it, after installs that need the network, which tests lack.

import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, cpSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withLab } from '../../src/lab/engines';
import { BLOCKS, isJestTest, ROOT } from '../support/docs';

const INSTALLS = process.env.PACKAGE_INSTALLS?.split(':');
if (!INSTALLS) throw new Error('Run this with scripts/check-package.sh.');

const TYPED_USE = `import { type InterestFilter, loadMap, measureLag, readSnapshots, replay, simulate, type Vec3 } from 'q3mesh';
const map = await loadMap('q3dm17');
for await (const { playerState } of readSnapshots('x')) map.cellAt(playerState.origin satisfies Vec3);
// @ts-expect-error
map.cellAt('here');
const filter: InterestFilter = ({ sender, receiver, map }) => map.sees(sender.cell, receiver.cell);
(await replay('x', { filter })).pairs[0].meshed.displayLagMs satisfies number | null;
(await measureLag('x'))[0].watcherName satisfies string;
await simulate({ players: [{ script: ({ self }) => ({ yaw: self.viewAngles[1] + 1 }) }] });
// @ts-expect-error
await replay('x', { filter: 'nearby' });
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
    expect(files.filter((path) => !needed.test(path) || /^dist\/lab\//.test(path))).toEqual([]);
  });

  test('the demo runs', () => expect(output(q3mesh, 'demo')).toMatch(/\d+ snapshots, 0 violations/));

  test('the API runs, and its types need nothing else', () => {
    copyFileSync(join(ROOT, 'examples/frontier.mjs'), join(cwd, 'frontier.mjs'));
    expect(output(process.execPath, 'frontier.mjs', 'oa_bases3')).toMatch(/^The frontier of/);
    writeFileSync(join(cwd, 'use.mts'), TYPED_USE);
    const flags = ['--noEmit', '--strict', '--module', 'node20', '--lib', 'es2023'];
    expect(output(join(ROOT, 'node_modules/.bin/tsc'), ...flags, 'use.mts')).toBe('');
  });

  test("the simulator runs, and so does the docs' own jest test", () => {
    const program = `require('q3mesh').simulate({ seconds: 1, players: [{}] }).then((it) => console.log(it.connections))`;
    expect(output(process.execPath, '-e', program)).toContain('realSnapshots: 20');

    const { code } = BLOCKS.find(isJestTest)!;
    expect(code.trimEnd().split('\n').length).toBeLessThanOrEqual(10);
    writeFileSync(join(cwd, 'lag.test.js'), code);
    cpSync(join(ROOT, 'captures'), join(cwd, 'captures'), { recursive: true });
    const { status, stderr } = spawnSync(join(ROOT, 'node_modules/.bin/jest'), { cwd, encoding: 'utf8' });
    expect([status, stderr]).toEqual([0, expect.stringMatching(/Tests: +1 passed/)]);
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
