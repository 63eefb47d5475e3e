// Real servers whose settings or limits leave less room than a stock one.

import { buildArena } from '../../src/arena';
import { LivePlayer, type PlayerOptions } from '../../src/player';
import { Random } from '../../src/common';
import { Lab, MODS, QUAKE3E, type Server, type SidecarProcess } from '../../src/lab/engines';

let lab: Lab;
let players: LivePlayer[];

beforeEach(() => {
  lab = new Lab();
  players = [];
});

afterEach(async () => {
  await Promise.all(players.map((player) => player.close()));
  await lab.close();
});

async function join(
  server: Server,
  name: string,
  port: number,
  options: Partial<PlayerOptions> = {},
  hooks = {},
): Promise<void> {
  const random = new Random(players.length);
  players.push(new LivePlayer({ address: '127.0.0.1', port }, { name, random, fps: 30, ...options }, hooks));
  await server.entered(name);
}

async function joinBySidecar(server: Server, name: string, options = {}, args: string[] = []): Promise<SidecarProcess> {
  const sidecar = await lab.sidecar({ name, server, args });
  await join(server, name, sidecar.port, options);
  return sidecar;
}

/** Each item adds a baseline to the gamestate, and next to nothing to the configstrings. */
function arenaWithItems(count: number): Buffer {
  const bsp = Buffer.from(buildArena());
  const [offset, length] = [bsp.readInt32LE(8), bsp.readInt32LE(12)];
  const item = (n: number): string =>
    `{ "classname" "item_armor_shard" "spawnflags" "1" "origin" "${9000.1 + n} ${9000.3 + n} ${9000.7 + n}" }\n`;
  const items = Array.from({ length: count }, (_, n) => item(n));
  const entities = `${bsp.toString('latin1', offset, offset + length).replace(/\0/g, '')}\n${items.join('')}\0`;
  bsp.writeInt32LE(bsp.length, 8);
  bsp.writeInt32LE(entities.length, 12);
  return Buffer.concat([bsp, Buffer.from(entities, 'latin1')]);
}

test('a gamestate that baselines have all but filled gets no token, and a third player can join', async () => {
  // With three players that makes about 16340 of the message's 16384 bytes.
  const server = await lab.server({ map: 'full', files: { 'maps/full.bsp': arenaWithItems(400) } });
  const args = ['--game-path', server.home];
  for (const name of ['alice', 'bob']) {
    const sidecar = await joinBySidecar(server, name, {}, args);
    await sidecar.waitFor('Loaded the map');
    await sidecar.waitFor('gamestate is too full for a token');
  }
  await join(server, 'carol', server.port);
  expect(server.log).not.toMatch(/ q1\S{20}/);
});

test('players whose password has a % mesh, and keep their slots through a map change', async () => {
  const server = await lab.server({ cvars: { g_password: 'sword.fish' } });
  const options = { userinfo: { password: 'sword%fish' } };
  const alice = await joinBySidecar(server, 'alice', options);
  await joinBySidecar(server, 'bob', options);
  await alice.meshedWith('bob');
  const since = server.mark();
  server.tell('devmap oa_dm1');
  await server.entered('alice', since);
  expect(server.log).not.toContain('ClientDisconnect');
});

test('a serverinfo that has lost `sets q3mesh 0` gives no mesh, and one with a yes in g_motd does', async () => {
  // The oldest cvar is the first to be left out.
  const server = await lab.server({ cvars: { q3mesh: 0 } });
  await server.script(['sets q3mesh 0']);
  for (let n = 0, lost = false; !lost; n += 4) {
    const since = server.mark();
    await server.script([`sets filler ${'x'.repeat(200 + n)}`, 'serverinfo']);
    lost = !server.log.slice(since).includes('q3mesh');
  }
  const alice = await joinBySidecar(server, 'alice');
  await alice.waitFor('too full to show whether');
  await server.script(['set g_motd "Welcome. q3mesh=1"', 'map_restart 0']);
  await joinBySidecar(server, 'bob');
  await alice.meshedWith('bob');
});

(MODS.aftershock ? test : test.skip)(
  'AfterShock, whose serverinfo is full, is not taken to allow the mesh',
  async () => {
    const server = await lab.server({ mod: 'aftershock', cvars: { g_delagHitscan: 1 } });
    await server.script(['sets q3mesh 0']);
    const alice = await joinBySidecar(server, 'alice');
    await alice.waitFor(/No mesh: the server's (serverinfo is too full|admin has turned)/);
    await alice.waitFor(/\(AfterShock\) (rewinds|may rewind) shots/);
  },
);

describe.each(['ioquake3', 'quake3e'] as const)('baseq3a, which cuts the token, under %s', (engine) => {
  (MODS.baseq3a && (QUAKE3E || engine !== 'quake3e') ? test : test.skip)('meshes, and no game hears how', async () => {
    const server = await lab.server({ mod: 'baseq3a', engine, cvars: { sv_floodProtect: 1 } });
    const heard: string[] = [];
    const hooks = { command: (text: string) => heard.push(text) };
    await join(server, 'carol', server.port, {}, hooks);
    const sidecars = [await lab.sidecar({ name: 'alice', server }), await lab.sidecar({ name: 'bob', server })];
    await join(server, 'alice', sidecars[0].port, {}, hooks);
    await join(server, 'bob', sidecars[1].port, {}, hooks);
    await Promise.all([sidecars[0].meshedWith('bob'), sidecars[1].meshedWith('alice')]);
    expect(server.log).toMatch(/tell: alice to bob: q3mesh:/);
    expect(heard.filter((text) => text.startsWith('chat'))).toEqual([]);
  });
});
