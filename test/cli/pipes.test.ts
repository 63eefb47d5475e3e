import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { open, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buildArena } from '../../src/arena';
import { useFolders } from '../bsp/support';
import { capturePath, datagramsOf, pcapOf } from '../support/captures';
import { Cli, runCli } from '../support/cli';

const folderOf = useFolders();
const CAPTURE = capturePath('arena-baseq3');

(process.platform === 'win32' ? describe.skip : describe)('pipes and devices', () => {
  let folder: string;
  let map: string;
  const pipe = (name = 'pipe'): string => {
    execFileSync('mkfifo', [join(folder, name)]);
    return join(folder, name);
  };
  beforeEach(() => {
    folder = folderOf({ 'a.bsp': buildArena() });
    map = join(folder, 'a.bsp');
  });

  test.each<[string, () => string[], string]>([
    ['replay', () => ['replay', pipe()], 'must be a regular file'],
    ['map', () => ['map', pipe('a.pk3')], 'not a regular file'],
    ['an endless trace', () => ['map', map, '--trace', '/dev/zero'], 'limit of 64 MiB'],
  ])('%s refuses', async (_, args, why) => {
    expect(await runCli(...args())).toMatchObject({ status: 1, stderr: expect.stringContaining(why) });
  });

  test('inspect ends after a refusal, though the pipe stays open', async () => {
    const path = pipe();
    const cli = new Cli(['inspect', path]);
    const writer = await open(path, 'w');
    await writer.write(Buffer.alloc(20_000, 'text'));
    expect(await cli.exited.finally(() => writer.close())).toBe(1);
  });

  test('a command that can use a pipe says that it waits, and goes on when the other end comes', async () => {
    const start = join(folder, 'start.pcap');
    await writeFile(start, pcapOf((await datagramsOf(CAPTURE)).slice(0, 50)));
    const uses: [string[], (path: string) => Promise<unknown>][] = [
      [['inspect'], (path) => writeFile(path, readFileSync(start))],
      [['map', map, '--trace'], (path) => writeFile(path, '0 0 24')],
      [['map', map, '--svg'], readFile],
      [['replay', start, '--out'], readFile],
    ];
    const statuses = uses.map(async ([args, otherEnd], i) => {
      const path = pipe(`pipe${i}`);
      const cli = new Cli([...args, path]);
      await cli.logged(/Waiting for the other end of .*, which is a pipe/);
      await otherEnd(path);
      return cli.exited;
    });
    expect(await Promise.all(statuses)).toEqual([0, 0, 0, 0]);
  });
});
