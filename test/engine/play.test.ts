import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ARENA_NAME, buildArena } from '../../src/arena';
import { type Lab, Program, type Server, withLab } from '../../src/lab/engines';
import { DIST } from '../../src/lab/engines/workspace';

const Q3MESH = [process.execPath, join(DIST, 'cli/main.js')];
const HEADLESS = { SDL_VIDEODRIVER: 'offscreen', LP_NUM_THREADS: '0' };
const SETTINGS = `set name carol; set cl_renderer opengl1; set r_fullscreen 0; set r_mode -1; set r_customwidth 320
set r_customheight 240; set r_picmip 4; set r_vertexLight 1; set r_norefresh 1; set s_initsound 0; set in_mouse 0
set cl_voip 0; set com_introplayed 1; set com_maxfps 60
`;

/** A home that only the game's arguments name, with a map that is nowhere else. */
function makeHome(lab: Lab, map: Buffer): string {
  const home = join(lab.folder, 'my home');
  mkdirSync(join(home, 'baseoa/maps'), { recursive: true });
  writeFileSync(join(home, `baseoa/maps/${ARENA_NAME}.bsp`), map);
  writeFileSync(join(home, 'baseoa/autoexec.cfg'), SETTINGS);
  return home;
}

const gameArguments = (home: string) => ['+set', 'fs_homepath', home, '+set', 'com_pipefile', 'pipe'];

async function guidOf(server: Server, name: string): Promise<string> {
  return (await server.ask(`dumpuser ${name}`, /cl_guid +(\w+)/))[1];
}

test("finds Debian's game, plays a meshed match from a home of the player's choice, and ends with the game", () =>
  withLab(async (lab) => {
    const files = { [`maps/${ARENA_NAME}.bsp`]: buildArena() };
    const server = await lab.server({ map: ARENA_NAME, files });
    const home = makeHome(lab, Object.values(files)[0]);
    const link = `quake3://connect/${server.address}`;
    const play = lab.run('play', [...Q3MESH, 'play', link, '--no-stun', '--', ...gameArguments(home)], HEADLESS);
    const sidecar = await lab.sidecar({ name: 'bob', server });
    await lab.client({ name: 'bob', server, via: sidecar, files });

    await Promise.all([play.waitFor('bob is meshed'), sidecar.meshedWith('carol')]);
    const qkey = readFileSync(join(home, 'qkey'));
    const direct = createHash('md5').update(server.address).update(qkey).digest('hex').toUpperCase();
    expect(await guidOf(server, 'carol')).toBe(direct);

    writeFileSync(join(home, 'baseoa/pipe'), 'quit\n');
    expect(await play.exited).toBe(0);
    await server.waitFor('ClientDisconnect');
    // Neither our address nor the token, and the network settings are still the game's own.
    const saved = readFileSync(join(home, 'baseoa/q3config.cfg'), 'latin1');
    expect(saved).not.toMatch(/27961|timescale/);
    expect(saved).toMatch(/seta color2 "\d"/);
    expect(saved).toMatch(/seta cl_maxpackets "30"/);
  }));

test('on a terminal run shows a live line, and Ctrl-C tells the server; doctor approves of that server', () =>
  withLab(async (lab) => {
    const server = await lab.server();
    const doctor = lab.run('doctor', [...Q3MESH, 'doctor', server.address, '--no-stun', '--listen', '127.0.0.1:0']);
    const address = `127.0.0.1:${lab.freePort()}`;
    const command = `exec "$NODE" "$MAIN" run ${server.address} --listen ${address} --no-stun`;
    const env = { NODE: Q3MESH[0], MAIN: Q3MESH[1], SHELL: '/bin/sh', TERM: 'xterm' };
    const terminal = new Program(lab, 'terminal', ['script', '-qefc', command, '/dev/null'], env);
    await terminal.waitFor('waiting for the game');
    await lab.client({ name: 'alice', server, via: { address } });
    await terminal.waitFor(/ping \d+ ms \| nobody else has q3mesh/);

    terminal.type('\x03');
    expect(await terminal.exited).toBe(0);
    await server.waitFor('ClientDisconnect');

    expect(await doctor.exited).toBe(0);
    expect(doctor.log).toMatch(/^ok +protocol +Protocol 71\nok +mod +baseoa.*\nok +map .*oa_bases3/m);
  }));
