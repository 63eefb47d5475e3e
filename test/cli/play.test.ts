import { join } from 'node:path';
import { at, bound, folderWith, mockServer, startCli, takeDefaultPort, until } from './fixtures';

const game = (script: string) => `#!${process.execPath}\n${script}`;

/** Asks for a challenge at the address that it is to connect to, prints its arguments and the answer, and quits. */
const VISIT = `
  const args = process.argv.slice(2);
  const [host, port] = args.at(-1).split(':');
  const socket = require('node:dgram').createSocket('udp4');
  setInterval(() => socket.send(Buffer.from('\\xff\\xff\\xff\\xffgetchallenge', 'latin1'), port, host), 50);
  socket.on('message', (answer) => {
    console.log(JSON.stringify({ args, answer: answer.toString('latin1', 4) }));
    process.exit();
  });`;
const VISITOR = game(VISIT);

async function play(script: string, ...args: string[]) {
  const program = join(folderWith({ 'my game': script }), 'my game');
  return startCli(['play', at(await mockServer()), '--no-stun', '--game', program, ...args]);
}

test('connects the game through the sidecar, passes its arguments untouched, and ends with it', async () => {
  const own = ['-q', '+set', 'password', 'hunter2 $HOME; `id` "', '--help'];
  const cli = await play(VISITOR, '--listen', '127.0.0.1:0', '--log-level', 'debug', '--', ...own);
  expect(await cli.exited).toBe(0);
  const [, address] = await cli.logged(/\/connect (\S+)/);
  expect(JSON.parse(cli.stdout)).toEqual({ args: [...own, '+connect', address], answer: 'print\ngetchallenge' });
  expect(cli.stderr).not.toContain('hunter2');
});

test('"+connect HOST" among the arguments is the server', async () => {
  const program = join(folderWith({ game: VISITOR }), 'game');
  const own = ['+connect', at(await mockServer()), '+set', 'a', 'b'];
  const cli = startCli(['play', '--no-stun', '--listen', '127.0.0.1:0', '--game', program, ...own]);
  expect(await cli.exited).toBe(0);
  const [, address] = await cli.logged(/\/connect (\S+)/);
  expect(JSON.parse(cli.stdout).args).toEqual(['+set', 'a', 'b', '+connect', address]);
});

test('takes a free port when the default is taken, but not in place of one that was asked for', async () => {
  await takeDefaultPort();
  const moved = await play(VISITOR);
  expect(await moved.exited).toBe(0);
  expect(moved.stderr).toMatch(/\/connect 127\.0\.0\.1:(?!27961)\d+/);

  const refused = await play(VISITOR, '--listen', at(await bound()));
  expect([await refused.exited, refused.stdout]).toEqual([1, '']);
  expect(refused.stderr).toMatch(/^q3mesh: .*the port is in use\.\n$/);
});

test.each([
  ['baseoa', 'openarena'],
  ['baseq3', 'ioquake3'],
])('for a %s server it starts %s', async (gamename, expected) => {
  const PATH = folderWith({ ioquake3: game('console.log("ioquake3")'), openarena: game('console.log("openarena")') });
  const cli = startCli(['play', at(await mockServer({ gamename })), '--no-stun', '--listen', '127.0.0.1:0'], { PATH });
  expect([await cli.exited, cli.stdout]).toEqual([0, `${expected}\n`]);
});

test.each([
  ['fails', game('process.exit(3)'), /q3mesh: The game ended with status 3\.\n/],
  ['cannot start', '#!/no/such/interpreter\n', /q3mesh: Cannot start .*my game \(ENOENT\)\.\n/],
])('a game that %s gives one line and status 1', async (_, script, cause) => {
  const cli = await play(script, '--listen', '127.0.0.1:0');
  expect(await cli.exited).toBe(1);
  expect(cli.stderr).toMatch(cause);
  expect(cli.stderr).not.toMatch(/^\s+at /m);
});

test('a game that is not there is refused before anything starts', async () => {
  const cli = startCli(['play', at(await bound()), '--no-stun', '--game', join(folderWith(), 'quake')]);
  expect([await cli.exited, cli.stderr]).toEqual([1, expect.stringMatching(/^q3mesh: --game .*quake is neither.*\n$/)]);
});

test('ends the game when it is told to stop', async () => {
  const cli = await play(game('console.log(process.pid); setInterval(() => {}, 1000)'), '--listen', '127.0.0.1:0');
  await until(() => cli.stdout.endsWith('\n'));
  expect(await cli.stop('SIGTERM')).toBe(0);
  expect(() => process.kill(Number(cli.stdout), 0)).toThrow('ESRCH');
});

test('a game that is quitting still has its server', async () => {
  const script = `process.on('SIGTERM', () => { ${VISIT} }); setInterval(() => {}, 1000); console.log('up');`;
  const cli = await play(game(script), '--listen', '127.0.0.1:0');
  await until(() => cli.stdout.endsWith('\n'));
  expect(await cli.stop('SIGTERM')).toBe(0);
  expect(cli.stdout).toContain('getchallenge');
});
