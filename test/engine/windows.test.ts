import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Lab } from '../../src/lab/engines';
import { packageInto } from '../../src/lab/engines/executable';
import { writeInto } from '../../src/lab/engines/launch';
import { WINDOWS_NODE, Wine } from '../../src/lab/engines/wine';
import { DIST } from '../../src/lab/engines/workspace';
import { testExecutable } from './executable';

(WINDOWS_NODE ? describe : describe.skip)('the executable for Windows, under Wine', () => {
  let lab: Lab;
  let wine: Wine;
  let executable: string;
  beforeAll(async () => {
    lab = new Lab();
    executable = packageInto(lab, 'q3mesh.exe', WINDOWS_NODE);
    wine = await Wine.start(lab);
  });
  afterAll(() => lab.close());

  testExecutable(() => ({ lab, command: wine.command(executable) }));

  /** A console of its own could not be read here, so a shell gives this one the title that such a console has. */
  function doubleClick() {
    const path = `Z:${executable.replaceAll('/', '\\')}`;
    return wine.inConsole('cmd', '/c', 'title', `${path}&${path}`);
  }

  test("the console shows a server's name and a folder's, though they are not ASCII", async () => {
    const server = await lab.server({ files: { 'name.cfg': Buffer.from('sv_hostname "Café"', 'latin1') } });
    server.tell('exec name.cfg; echo named');
    await server.waitFor('named');
    const program = wine.inConsole(executable, 'run', server.address, '--game-path', 'Zoë-Привет');
    for (const text of ['Zoë-Привет', '"Café"', 'waiting']) await program.shows(text);
    program.type('\x03');
    expect(await program.exited).toBe(0);
  });

  test('and so does the live line', async () => {
    const script = `
      const [{ Terminal }, { Outlet }] = ['/terminal', '/outlet'].map((name) => require(process.argv[1] + name));
      Terminal.onStandardError(new Outlet(2)).show('Größe|ping');`;
    const program = wine.inConsole(WINDOWS_NODE!, '-e', script, join(DIST, 'cli'));
    expect(await program.exited).toBe(0);
    await program.shows('Größe|ping');
  });

  test('a game that is stopped has its window closed, and ends by itself', async () => {
    const script = `
      const game = new (require(process.argv[1]).GameProcess)('C:/windows/system32/clock.exe', [], '.');
      game.stop().then(() => game.ended).then(() => console.log('status 0'));`;
    expect(await wine.output(WINDOWS_NODE!, '-e', script, join(DIST, 'cli/game-process.js'))).toBe('status 0\n');
  });

  test('with no arguments in a shell, it prints the help', async () => {
    const program = wine.inConsole(executable);
    await program.shows('Usage:');
    await program.exited;
  });

  test('a double click with no game says what to do, and waits for Enter', async () => {
    const program = doubleClick();
    await program.shows('Enter');
    expect(program.log).toMatch(/Cannot.+find.+folder/s);
    expect(program.running).toBe(true);
    program.type('\r');
    await program.exited;
  });

  test("a double click finds the game in another of Steam's libraries, starts it and opens the page", async () => {
    const game = 'Spiele Zoë/steamapps/common/Quake 3 Arena';
    writeInto(wine.driveC, 'Stéam/steamapps/libraryfolders.vdf', '"1"\n{\n\t"path"\t\t"C:\\\\Spiele Zoë"\n}\n');
    writeInto(wine.driveC, `${game}/baseq3/pak0.pk3`, '');
    copyFileSync(join(wine.driveC, 'windows/system32/clock.exe'), join(wine.driveC, game, 'quake3.exe'));
    await wine.register('HKCU\\Software\\Valve\\Steam', 'SteamPath', 'c:/Stéam');
    await wine.register('HKCR\\http\\shell\\open\\command', '', 'cmd /c echo %1>C:\\opened');

    const program = doubleClick();
    await program.shows('quake3.exe');
    const opened = join(wine.driveC, 'opened');
    const url = await lab.until(
      'the browser',
      () => (existsSync(opened) && readFileSync(opened, 'utf8').trim()) || false,
    );
    expect(await (await fetch(url)).text()).toContain('<title>');
    program.type('\x03');
    expect(await program.exited).toBe(0);
  });
});
