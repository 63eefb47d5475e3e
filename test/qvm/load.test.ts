// A worker thread needs compiled files, so this test takes them from dist.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { GameFiles } from '../../src/bsp';
import { World } from '../../src/movement';
import { Configstrings } from '../../src/q3proto';
import type * as Shell from '../../src/qvm/shell';
import { FLOOR, gamestateWith, mapOf, player, snapshotOf, usercmd } from '../movement/boxes';
import { buildPk3 } from '../../src/lab/engines/pk3';
import { callWith } from './assemble';
import { toyCgame } from './toy-cgame';

const { loadCgame } = createRequire(__filename)('../../dist/qvm/shell') as typeof Shell;

const GAMESTATE = gamestateWith('\\g_pace\\2');
const SERVER = { game: 'toy', paks: [], referencedPaks: [], referencedPakNames: [] };

let root: string;
beforeEach(() => void (root = mkdtempSync(join(tmpdir(), 'q3mesh-qvm-'))));
afterEach(() => rmSync(root, { recursive: true }));

function load(files: Record<string, string | Buffer>, signal?: AbortSignal): ReturnType<typeof loadCgame> {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return loadCgame(new GameFiles([root]), SERVER, GAMESTATE, signal);
}

const needing = (name: string): Buffer =>
  toyCgame({ init: `${callWith('$FS_FOPENFILE', `"${name}"`, 0, 0)} CONST 0 GTI on UNDEF on:` });

test("the mod's cgame starts on another thread, and runs on this one", async () => {
  const { cgame, source } = (await load({
    'baseq3/pak0.pk3': buildPk3({ 'vm/cgame.qvm': 'not this one', 'hud.cfg': 'x' }),
    'toy/a.pk3': buildPk3({ 'vm/cgame.qvm': 'nor this' }),
    'toy/b.pk3': buildPk3({ 'vm/cgame.qvm': needing('hud.cfg') }),
  }))!;
  expect(source).toBe(`${join(root, 'toy/b.pk3')}!vm/cgame.qvm`);
  const collision = mapOf([FLOOR]);
  const configstrings = new Configstrings();
  configstrings.reset(GAMESTATE);
  cgame.runFrame({ snapshot: snapshotOf(0, player()), configstrings, commands: [], collision });
  const world = new World({ collision, entities: [], time: 0 });
  expect(cgame.pmove(player(), usercmd(8, { forwardmove: 127 }), world).origin[0]).toBe(16);
});

test('a game in native code has none', async () => {
  expect(await load({ 'toy/readme.txt': '' })).toBeUndefined();
  expect(await load({ 'toy/vm/cgame.qvm': 'NTVEpak6' })).toBeUndefined();
});

test.each([
  ['it is broken: the file is cut short', toyCgame().subarray(0, 100)],
  ['it runs too long', toyCgame({ init: `again: ${callWith('$MEMSET', 9000, 0, 50_000)} POP CONST again JUMP` })],
])('the cause of a failure is told: %s', async (why, qvm) => {
  await expect(load({ 'toy/vm/cgame.qvm': qvm })).rejects.toThrow(`cgame.qvm: ${why}`);
});

test.each(['q3key', '../toy/q3key'])("the player's %s is not among the game's files", async (name) => {
  await expect(load({ 'toy/vm/cgame.qvm': needing(name), 'toy/q3key': 'secret' })).rejects.toThrow('it crashed');
});

test('a load that is no longer wanted ends', async () => {
  await expect(load({ 'toy/vm/cgame.qvm': toyCgame() }, AbortSignal.abort())).rejects.toThrow('aborted');
});
