import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Lab } from '../../src/lab/engines';
import { packageInto } from '../../src/lab/engines/executable';
import { testExecutable } from './executable';

const ROOT = join(__dirname, '../..');
const HIDE = 'mount -t tmpfs none "$1" && mount --bind /dev/null "$2" && shift 2 && exec "$@"';

// The packager refuses such a Node, as conda-forge's is on Linux.
(process.config.variables.node_shared ? describe.skip : describe)('the executable, with no Node and no project', () => {
  let lab: Lab;
  let executable: string;
  let command: string[];
  beforeAll(() => {
    lab = new Lab();
    executable = packageInto(lab, 'q3mesh');
    command = ['unshare', '--mount', 'sh', '-c', HIDE, 'sh', ROOT, process.execPath, executable];
  });
  afterAll(() => lab.close());

  testExecutable(() => ({ lab, command }));

  /** Starts it from a stand-in for a file manager, beside this game. Gives what the desktop is asked to open. */
  function doubleClick(game: string, env = {}) {
    const script = (name: string, text: string) =>
      writeFileSync(join(lab.folder, name), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
    const opened = join(lab.folder, lab.uniqueName('opened'));
    script('nautilus', '"$@"; exit');
    script('xdg-open', `echo "$1" > ${opened}.part; mv ${opened}.part ${opened}`);
    script('ioquake3', game);
    const program = lab.run('desktop', ['./nautilus', ...command], {
      ...env,
      DISPLAY: ':0',
      PATH: `${lab.folder}:/usr/bin:/bin`,
    });
    return {
      program,
      opened: lab.until('the desktop', () => existsSync(opened) && readFileSync(opened, 'utf8').trim()),
    };
  }

  test('a double click starts the game beside it, opens the page, and ends with the game', async () => {
    const { program, opened } = doubleClick(
      'echo the game runs; for i in $(seq 400); do [ -e quit ] || sleep 0.1; done',
    );
    expect(await (await fetch(await opened)).text()).toContain('<title>');
    await program.waitFor('the game runs');
    writeFileSync(join(lab.folder, 'quit'), '');
    expect(await program.exited).toBe(0);
  });

  test('a double click that fails opens a note', async () => {
    const { program, opened } = doubleClick('', { Q3MESH_GAME: 'nowhere' });
    expect(readFileSync(await opened, 'utf8')).toMatch(/--game nowhere is neither.*start q3mesh again/s);
    expect(await program.exited).toBe(1);
  });
});
