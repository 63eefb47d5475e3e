import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import type { Vec3 } from '../../src/common';
import { Contents, defaultRoots, GameFiles, loadMap, loadMapFile } from '../../src/bsp';
import { listPk3, mapsIn } from '../../src/bsp/pk3';
import { Arena, ARENA_NAME, buildArena } from '../../src/arena';
import { PLAYER } from '../bsp/support';
import { QUAKE3E, withLab, type Client, type Lab, type Server } from '../../src/lab/engines';
import { oddPk3s } from '../support/odd-pk3s';
import { buildPk3 } from '../../src/lab/engines/pk3';

const INSTALLED = '/usr/lib/openarena/baseoa';
const ARENA_PATH = `maps/${ARENA_NAME}.bsp`;
const EYE_HEIGHT = 26;

const installedPk3s = () =>
  readdirSync(INSTALLED)
    .filter((name) => name.endsWith('.pk3'))
    .map((name) => join(INSTALLED, name));

const wordsOf = async (server: Server, cvar: string) => (await server.cvar(cvar)).split(' ').filter(Boolean);

test('every installed map loads, and has floor under its spawn points', async () => {
  let spawns = 0;
  const astray: string[] = [];
  for (const path of installedPk3s()) {
    for (const name of mapsIn(await listPk3(path)).keys()) {
      const { entities, collision, visibility } = (await loadMapFile(path, name)).map;
      for (const { classname, origin } of entities) {
        if (classname !== 'info_player_deathmatch' || !origin) continue;
        const [x, y, z] = origin.split(' ').map(Number);
        const start: Vec3 = [x, y, z + 9];
        const drop = collision.trace(start, [x, y, z - 500], ...PLAYER, Contents.SOLID | Contents.PLAYERCLIP);
        if (drop.startsolid || drop.normal[2] < 0.7 || visibility.clusterAt(start) < 0)
          astray.push(`${name} ${origin}`);
        spawns++;
      }
    }
  }
  expect(astray).toEqual([]);
  expect(spawns).toBeGreaterThan(500);
}, 600_000);

test("our checksums are the server's, and we take its map from the same pk3", () =>
  withLab(async (lab) => {
    const ours = buildPk3({ 'maps/': '', [ARENA_PATH]: buildArena() });
    const server = await lab.server({ map: 'oa_minia', pure: true, files: { 'ours.pk3': ours } });
    const paks = (await wordsOf(server, 'sv_paks')).map(Number);
    const names = await wordsOf(server, 'sv_pakNames');
    const listed = await Promise.all([...installedPk3s(), join(server.gameFolder, 'ours.pk3')].map(listPk3));
    expect(Object.fromEntries(listed.map(({ path, checksums }) => [basename(path, '.pk3'), ...checksums]))).toEqual(
      Object.fromEntries(names.map((name, index) => [name, paks[index]])),
    );

    // Three pk3s hold a map of this name.
    const [, theirs] = await server.ask('which maps/oa_minia.bsp', /found in "(.*?)"/);
    const roots = [server.home, ...defaultRoots('linux', {}, homedir())];
    const referencedPaks = (await wordsOf(server, 'sv_referencedPaks')).map(Number);
    const request = { name: 'oa_minia', game: '', paks: [], referencedPaks: [], referencedPakNames: [] };
    for (const lists of [{}, { paks }, { referencedPaks }]) {
      expect((await loadMap({ ...request, ...lists }, roots)).source).toBe(`${theirs}!maps/oa_minia.bsp`);
    }
  }));

describe.each(['ioquake3', 'quake3e'] as const)('a server on %s', (engine) => {
  const run = engine === 'quake3e' && !QUAKE3E ? test.skip : test;

  /** Has the server play a map, and checks that we take the same copy. Gives the checksums that the server lists. */
  async function expectSameCopy(server: Server, files: GameFiles, name: string): Promise<number[]> {
    await server.ask(`devmap ${name}`, new RegExp(`InitGame:.*\\\\mapname\\\\${name}\\b`));
    const [, place] = await server.ask(`which maps/${name}.bsp`, /found (?:in|at) "(.*?)"/);
    const referencedPaks = (await wordsOf(server, 'sv_referencedPaks')).map(Number);
    const version = await server.cvar('version');
    const { source } = await files.loadMap({
      name,
      version,
      game: '',
      paks: [],
      referencedPaks,
      referencedPakNames: [],
    });
    const isPk3 = place.endsWith('.pk3');
    expect(source).toContain(isPk3 ? `${place}!` : join(server.gameFolder, 'maps'));
    return referencedPaks;
  }

  run('loads pk3s that break the zip format, and so do we, under the same checksums', () =>
    withLab(async (lab) => {
      // Quake3e's server crashes on this one.
      const odd = oddPk3s(buildArena()).filter(({ what }) => engine !== 'quake3e' || !what.startsWith('less data'));
      const server = await lab.server({
        engine,
        files: Object.fromEntries(odd.map(({ name, pk3 }) => [`${name}.pk3`, pk3])),
      });
      const files = new GameFiles([server.home]);
      for (const { what, name } of odd) {
        const listed = await expectSameCopy(server, files, name);
        const { checksums } = await listPk3(join(server.gameFolder, `${name}.pk3`));
        expect([what, listed]).toEqual([what, expect.arrayContaining([checksums.at(engine === 'quake3e' ? -1 : 0)])]);
      }
    }),
  );

  run('chooses between a loose map and a packed one as we do', () =>
    withLab(async (lab) => {
      const files = { [ARENA_PATH]: buildArena(), 'arena.pk3': buildPk3({ [ARENA_PATH]: buildArena() }) };
      const server = await lab.server({ engine, files });
      const listed = await expectSameCopy(server, new GameFiles([server.home]), ARENA_NAME);
      const [checksum] = (await listPk3(join(server.gameFolder, 'arena.pk3'))).checksums;
      expect(listed.includes(checksum)).toBe(engine === 'quake3e');
    }),
  );
});

/** Throws the player from a place, again if need be, until it has been seen where it should get to. */
async function throwUntil(lab: Lab, player: Client, from: Vec3, yaw: number, arrived: (origin: Vec3) => boolean) {
  await lab.until(`a throw from ${from.join(' ')} to arrive`, async () => {
    await player.gameCommand(`setviewpos ${from.join(' ')} ${yaw}`);
    for (let look = 0; look < 20; look++) {
      await player.script(['wait 50']);
      const [x, y, z] = (await player.viewpos()).eye;
      if (arrived([x, y, z - EYE_HEIGHT])) return true;
    }
    return false;
  });
}

test.each(['openarena', 'baseq3'] as const)('%s plays on the arena, and its machines work', (game) =>
  withLab(async (lab) => {
    const files = { [ARENA_PATH]: buildArena() };
    const server = await lab.server({ game, map: ARENA_NAME, files });
    const player = await lab.client({ name: 'player', server, files });
    const { jumpPad, ledge, teleporter, teleporterExit, lift } = Arena;
    const isNear = (a: Vec3, b: Vec3) => Math.hypot(a[0] - b[0], a[1] - b[1]) < 150;

    await throwUntil(
      lab,
      player,
      [jumpPad[0] - 90, jumpPad[1], 25],
      0,
      (at) => isNear(at, ledge) && at[2] === ledge[2],
    );
    await throwUntil(lab, player, [teleporter[0], teleporter[1] + 90, 25], 270, (at) =>
      isNear(at, teleporterExit.origin),
    );
    let wasLow = false;
    await throwUntil(lab, player, [lift[0], lift[1], 160], 90, (at) => {
      wasLow ||= isNear(at, lift) && at[2] < 50;
      return wasLow && isNear(at, lift) && at[2] > 100 && at[2] < 150;
    });
    expect(server.log).not.toMatch(/startsolid|doesn't have a spawn function|ERROR/);
    expect(player.log).not.toMatch(/light grid|find image for shader textures/);
  }),
);
