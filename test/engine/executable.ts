import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dependencies, version } from '../../package.json';
import { GameFiles } from '../../src/bsp';
import { FACE_TO_FACE, type Lab, OPENARENA } from '../../src/lab/engines';
import { writeInto } from '../../src/lab/engines/launch';
import { buildPk3 } from '../../src/lab/engines/pk3';
import { toyCgame } from '../qvm/toy-cgame';

const MAP = 'maps/oa_bases3.bsp';
const PAGE = join(__dirname, '../../src/status/page');

/** The server names the pk3 that it has the map from, so a sidecar that has it runs the code beside it. */
async function mapWithMod(): Promise<Buffer> {
  const server = { game: 'baseoa', paks: [], referencedPaks: [], referencedPakNames: [] };
  const map = await new GameFiles([OPENARENA]).read(MAP, server, 1e8);
  return buildPk3({ [MAP]: Buffer.from(map!.bytes), 'vm/cgame.qvm': toyCgame() });
}

/** What must hold of the single executable on every system. `command` runs it. */
export function testExecutable(setUp: () => { lab: Lab; command: string[] }): void {
  async function output(...args: string[]): Promise<[number | string, string]> {
    const { lab, command } = setUp();
    const program = lab.run(args[0], [...command, ...args]);
    return [await program.exited, program.log];
  }

  test('it knows its version', async () => expect(await output('--version')).toEqual([0, `${version}\n`]));

  test('with no arguments, a script gets the help', async () => {
    const { lab, command } = setUp();
    const program = lab.run('bare', command);
    expect([await program.exited, program.log]).toEqual([2, expect.stringMatching(/^Usage: q3mesh/)]);
  });

  test('it holds the licences of q3mesh, Node and the libraries', async () => {
    const [, text] = await output('licences');
    for (const part of ['GNU GENERAL PUBLIC LICENSE', 'Node.js is licensed', '\nlogform '])
      expect(text).toContain(part);
    for (const name of Object.keys(dependencies)) expect(text).toContain(`=\n${name} `);
    expect(text).not.toContain('=\njest ');
  });

  test('the demo runs, and nothing warns', async () => {
    const [status, text] = await output('demo');
    expect([status, text]).toEqual([0, expect.stringMatching(/\d+ snapshots, 0 violations/)]);
    expect(text).not.toMatch(/warning/i);
  });

  test('it carries a real meshed match, with a mod on a thread of its own, the page and a recording', async () => {
    const { lab, command } = setUp();
    const files = join(lab.folder, 'Zoë の files');
    const recording = join(files, 'match.pcap');
    const pk3 = { 'zz.pk3': await mapWithMod() };
    writeInto(files, 'baseoa/zz.pk3', pk3['zz.pk3']);
    const server = await lab.server({ files: pk3 });
    const args = ['--status', '127.0.0.1:0', '--game-path', files, '--record', recording];
    const ours = await lab.sidecar({ name: 'alice', server, command, args });
    const theirs = await lab.sidecar({ name: 'bob', server });
    const [alice, bob] = await Promise.all([
      lab.client({ name: 'alice', server, via: ours }),
      lab.client({ name: 'bob', server, via: theirs }),
    ]);
    await Promise.all([alice.place(...FACE_TO_FACE[0]), bob.place(...FACE_TO_FACE[1])]);
    await Promise.all([ours.meshedWith('bob'), theirs.meshedWith('alice')]);
    await ours.waitFor("Loaded the game's movement from");

    const [url] = await ours.waitFor(/http:\S+\//);
    const get = async (path: string): Promise<string> => (await fetch(url + path)).text();
    for (const name of readdirSync(PAGE)) {
      expect(await get(name.replace('index.html', ''))).toBe(readFileSync(join(PAGE, name), 'utf8'));
    }
    expect(await get('uplot.js')).toContain('uPlot');
    expect(await get('metrics')).toContain('q3mesh_');
    await lab.until('a meshed peer on the page', async () => JSON.parse(await get('status.json')).peers[0]?.meshed);
    expect((await output('doctor', server.address, '--game-path', server.gameFolder))[1]).toMatch(/^ok +server/m);

    // A closed port answers with an error, which Windows hands to the next read.
    await theirs.stop('SIGKILL');
    await alice.gameCommand('say still here');
    await alice.waitFor(/alice.*still here/);

    ours.signal('SIGINT');
    expect(await ours.exited).toBe(0);
    await server.waitFor(`ClientDisconnect: ${alice.slot}`);
    expect(ours.log).not.toMatch(/^\S+ error/m);
    expect(await output('inspect', recording)).toEqual([0, expect.stringContaining('alice')]);
  });
}
