import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { listPk3, mapsIn, unpack } from '../../src/bsp/pk3';
import { Observer, readDatagrams } from '../../src/capture';
import type { Snapshot } from '../../src/q3proto';
import {
  type Capture,
  type Client,
  FACE_TO_FACE,
  Lab,
  type Server,
  type ServerOptions,
  type SidecarProcess,
  sleep,
} from '../../src/lab/engines';
import { buildPk3 } from '../../src/lab/engines/pk3';

const RCON_PASSWORD = 'rcon-swordfish';
const GAME_PASSWORD = 'game-swordfish';
const MACHINEGUN = 2;

const SCENARIOS: [string, ServerOptions & { mesh?: boolean }][] = [
  ['OpenArena in legacy framing', { framing: 'legacy' }],
  ['a pure server without cheats in checksum framing', { framing: 'checksum', pure: true, cheats: false }],
  ['the baseq3 modules', { game: 'baseq3', framing: 'checksum' }],
  ['a pure server with a meshed peer', { framing: 'legacy', pure: true, mesh: true }],
];

async function installedMap(): Promise<Buffer> {
  const path = '/usr/lib/openarena/baseoa/pak6-patch088.pk3';
  return unpack(path, mapsIn(await listPk3(path)).get('oa_bases3')!);
}

const runsIn = (snapshots: readonly Snapshot[]): boolean =>
  snapshots.some(({ ps: { velocity } }) => Math.hypot(velocity[0], velocity[1]) > 100);

const shootsIn = (snapshots: readonly Snapshot[]): boolean =>
  snapshots.some(({ ps }, i) => i > 0 && ps.ammo[MACHINEGUN] < snapshots[i - 1].ps.ammo[MACHINEGUN]);

/** The server's frames lie 50 ms apart, so any snapshot between them is the sidecar's. */
function hasInserted(snapshots: readonly Snapshot[]): boolean {
  return snapshots.some(({ serverTime }) => (serverTime - snapshots[0].serverTime) % 50 !== 0);
}

// The steps of a scenario are one connection's life, in order.
describe.each(SCENARIOS)('a real client through the sidecar, on %s', (_, { mesh = false, ...options }) => {
  let lab: Lab;
  let capture: Capture;
  let server: Server;
  let sidecar: SidecarProcess;
  let alice: Client;
  let pk3: Buffer;
  let peer: { sidecar: SidecarProcess; client: Client } | undefined;

  beforeAll(async () => {
    lab = new Lab();
    pk3 = buildPk3({ 'maps/fetched.bsp': await installedMap() });
    server = await lab.server({
      ...options,
      map: 'fetched',
      files: { 'fetched.pk3': pk3 },
      cvars: { rconPassword: RCON_PASSWORD, g_password: GAME_PASSWORD, sv_allowDownload: 1, sv_dlRate: 0 },
    });
    capture = await lab.capture();
    // Without cheats a client really draws.
    const cvars = { password: GAME_PASSWORD, cl_allowDownload: 1, com_maxfps: options.cheats === false ? 40 : 125 };
    sidecar = await lab.sidecar({ name: 'alice', server, args: mesh ? [] : ['--no-mesh'] });
    alice = await lab.client({ name: 'alice', server, via: sidecar, cvars, join: false });
    if (mesh) {
      const via = await lab.sidecar({ name: 'bob', server });
      peer = { sidecar: via, client: await lab.client({ name: 'bob', server, via, cvars }) };
    }
  });

  afterAll(() => lab.close());

  /** Shows that commands flow both ways, and that the client's game module runs. */
  async function chat(text: string): Promise<void> {
    await alice.gameCommand(`say ${text}`);
    await server.waitFor(`say: alice: ${text}`);
    await alice.waitFor(new RegExp(`alice.*: .*${text}`));
  }

  /** A demo in which the server has alice strafe and shoot. One that stalls may show neither, so she tries again. */
  function play(): Promise<Snapshot[]> {
    const strafe = ['+moveright', 'wait 40', '-moveright', '+moveleft', 'wait 60', '-moveleft'];
    const script = ['wait 20', '+lookup', 'wait 40', '-lookup', '+attack', ...strafe, '-attack', 'wait 20'];
    return lab.until('a demo in which alice runs and shoots', async () => {
      const messages = await alice.record(lab.uniqueName('demo'), () => alice.script(script));
      expect(messages.filter(({ gamestate, snapshot }) => !gamestate && !snapshot)).toEqual([]);
      const snapshots = messages.flatMap(({ snapshot }) => snapshot ?? []);
      const times = snapshots.map(({ serverTime }) => serverTime);
      expect(times).toEqual([...new Set(times)].sort((a, b) => a - b));
      expect(snapshots.filter(({ ps }) => ps.clientNum !== alice.slot)).toEqual([]);
      return runsIn(snapshots) && shootsIn(snapshots) && snapshots;
    });
  }

  test('downloads the pk3 that holds the map, and enters the game', async () => {
    await alice.join();
    expect(readFileSync(join(alice.gameFolder, 'fetched.pk3')).equals(pk3)).toBe(true);
    await alice.waitFor(/alice.* entered the game/);
    expect(await alice.cvar('sv_pure')).toBe(options.pure ? '1' : '0');
    if (peer) await Promise.all([sidecar.meshedWith('bob'), peer.sidecar.meshedWith('alice')]);
  });

  test('plays, and records a demo that decodes', async () => {
    if (!peer) return expect(hasInserted(await play())).toBe(false);
    await Promise.all([alice.place(...FACE_TO_FACE[0]), peer.client.place(...FACE_TO_FACE[1])]);
    // The sidecar inserts only once it has the map and knows the game's clock, and shows it by its timescale.
    await lab.until(
      'a demo with inserted snapshots',
      async () => (await alice.cvar('timescale')) !== '1' && hasInserted(await play()),
    );
  });

  test('chats', () => chat('hello there'));

  test('uses rcon', async () => {
    alice.tell(`set rconPassword ${RCON_PASSWORD}`);
    await alice.ask('rcon status', /map: fetched/);
    alice.tell('rcon set g_motd by-rcon');
    await lab.until('rcon to set the cvar', async () => (await server.cvar('g_motd')) === 'by-rcon');
  });

  test('goes through map_restart', async () => {
    const since = server.mark();
    server.tell('map_restart 0');
    await server.entered('alice', since);
    await chat('after the restart');
    await play();
  });

  test('goes through a map change', async () => {
    const [since, aliceSince] = [server.mark(), alice.mark()];
    server.tell(`${options.cheats === false ? 'map' : 'devmap'} oa_bases3`);
    await server.entered('alice', since);
    await alice.waitFor('CL_InitCGame', aliceSince);
    await chat('on the next map');
    await play();
    expect(server.log).not.toContain('ClientDisconnect');
  });

  test('disconnects and reconnects', async () => {
    const since = server.mark();
    alice.tell('disconnect');
    await server.waitFor(`ClientDisconnect: ${alice.slot}`, since);
    await sleep(500);
    const peerSince = peer?.sidecar.mark();
    await alice.join();
    await chat('back again');
    await peer?.sidecar.meshedWith('alice', peerSince);
  });

  test('spoke the expected framing on every leg', async () => {
    const observer = new Observer();
    const framings = new Map<number, string | undefined>();
    for await (const datagram of readDatagrams(await capture.finish())) {
      const seen = observer.see(datagram);
      if (seen?.kind === 'server') framings.set(seen.connection.server.port, seen.connection.framing);
    }
    expect([...framings.keys()]).toEqual(expect.arrayContaining([server.port, sidecar.port]));
    expect(new Set(framings.values())).toEqual(new Set([options.framing]));
  });

  test('met no error, and logged no password', () => {
    expect(alice.log).not.toMatch(/ERROR:|Delta from invalid frame|Delta frame too old/);
    expect(sidecar.running).toBe(true);
    expect(sidecar.log).toContain('/connect');
    expect(sidecar.log + (peer?.sidecar.log ?? '')).not.toContain('swordfish');
  });
});
