// Real processes, shells and terminals. In each case the proof is a datagram that passes through the sidecar and back.

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, existsSync, openSync, readFileSync, writeSync } from 'node:fs';
import { createSocket } from 'node:dgram';
import { join } from 'node:path';
import { MAIN } from '../support/cli';
import { afterThisTest, ask, at, bound, folderWith, mockServer, startCli, until } from './fixtures';

/** Writes more than any pipe holds, and only then says so. It dies of a hangup or a closed pipe, as the real one does. */
const GAME = `#!/bin/sh
echo $$ > "$FOLDER/game"
head -c 3000000 /dev/zero && echo written > "$FOLDER/written" && exec sleep 120`;

function isRunning(pid: number): boolean {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'latin1'));
  } catch {
    return false;
  }
}

/** In `script`, `$RUN` and `$PLAY` are the two commands. */
async function shell(script: string, { terminal = false, stuck = false } = {}) {
  const probe = createSocket('udp4').bind(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');

  const folder = folderWith({ quake: GAME, q3mesh: '#!/bin/sh\necho $$ > pid\nexec "$NODE" "$MAIN" "$@"' });
  if (stuck) fillPipe(join(folder, 'stuck'));
  const common = `${at(await mockServer())} --no-stun --listen 127.0.0.1:${port}`;
  const commands = { RUN: `./q3mesh run ${common}`, PLAY: `./q3mesh play ${common} --game ./quake` };
  const env = { ...process.env, ...commands, NODE: process.execPath, MAIN, FOLDER: folder, SHELL: '/bin/bash' };
  const [program, ...args] = terminal ? ['script', '-qefc', script, '/dev/null'] : ['bash', '-c', script];
  const child = spawn(program, args, { cwd: folder, env: { ...env, TERM: 'xterm' } });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  const exited = once(child, 'exit').then(([status]) => status);

  const read = async (name: string): Promise<string> => {
    const path = join(folder, name);
    await until(() => existsSync(path) && readFileSync(path, 'utf8').endsWith('\n'));
    return readFileSync(path, 'utf8');
  };
  const pid = Number(await read('pid'));
  afterThisTest(() => {
    if (isRunning(pid)) process.kill(pid, 'SIGKILL');
    child.kill('SIGKILL');
  });
  const game = await bound();
  const relays = async () => expect(await ask(game, port, 'getinfo')).toBe('getinfo');
  await relays();
  return { child, pid, exited, read, relays, shows: (text: string) => until(() => output.includes(text)) };
}

/** A named pipe that is full, and whose reader never reads. */
function fillPipe(path: string): void {
  execFileSync('mkfifo', [path]);
  const fd = openSync(path, constants.O_RDWR | constants.O_NONBLOCK);
  afterThisTest(() => closeSync(fd));
  expect(() => {
    for (;;) writeSync(fd, Buffer.alloc(4096));
  }).toThrow('EAGAIN');
}

describe('a hangup', () => {
  test('means nothing under nohup', async () => {
    const { pid, relays, exited } = await shell('exec nohup $RUN');
    process.kill(pid, 'SIGHUP');
    for (let n = 0; n < 3; n++) await relays();
    process.kill(pid, 'SIGTERM');
    expect(await exited).toBe(0);
  });

  test('leaves run alive until the game has left, and no longer', async () => {
    const { child, pid, relays, read } = await shell('exec $RUN 2> log', { terminal: true });
    child.kill('SIGKILL');
    while (!(await read('log')).includes('The terminal has closed')) await relays();
    await relays();
    await until(() => !isRunning(pid));
    expect(await read('log')).not.toMatch(/error|assert/i);
  });

  test('leaves the game of play alive, and play ends with it', async () => {
    const { child, pid, relays, read } = await shell('$PLAY 2> log; true', { terminal: true });
    const game = Number(await read('game'));
    child.kill('SIGKILL');
    while (!(await read('log')).includes('The terminal has closed')) await relays();
    await relays();
    expect(isRunning(game)).toBe(true);
    process.kill(game);
    await until(() => !isRunning(pid));
  });
});

describe('packets keep moving', () => {
  test('after Ctrl-S and Ctrl-Z', async () => {
    const { child, relays, shows, exited } = await shell('set -m; $RUN; exit $?', { terminal: true });
    child.stdin.write('\x1a');
    await shows('would freeze the game');
    child.stdin.write('\x13');
    await relays();
    child.stdin.write('\x03');
    expect(await exited).toBe(0);
  });

  test('in the background of a terminal that stops such jobs when they write', async () => {
    const { pid, relays, exited } = await shell('set -m; stty tostop; $RUN & wait $!', { terminal: true });
    await relays();
    process.kill(pid, 'SIGTERM');
    expect(await exited).toBe(0);
  });

  test.each([
    ['a full disk', '> /dev/full 2>&1'],
    ['a closed pipe', '> >(true) 2>&1'],
    ['a pipe that nobody reads', '> stuck 2>&1'],
  ])("with the log and the game's console on %s", async (_, redirection) => {
    const { pid, relays, read, exited } = await shell(`exec $PLAY ${redirection}`, { stuck: true });
    await read('written');
    await relays();
    process.kill(pid, 'SIGTERM');
    expect(await exited).toBe(0);
  });

  test('when the recording has no more room', async () => {
    const { relays, shows } = await shell('ulimit -f 1; exec $RUN --record match.pcap');
    await shows('Ready');
    for (let n = 0; n < 20; n++) await relays();
    await shows('the recording has stopped');
    await relays();
  });

  test.each(['text', 'json'])('after a bug, which the %s log has once, with its stack', async (format) => {
    const bugs = `process.on('SIGUSR2', function faulty() { Promise.reject(new Error('one')); throw new Error('two'); });`;
    const env = { NODE_OPTIONS: `--require ${join(folderWith({ 'bugs.cjs': bugs }), 'bugs.cjs')}` };
    const flags = ['--listen', '127.0.0.1:0', '--no-stun', '--log-format', format];
    const cli = startCli(['run', at(await mockServer()), ...flags], env);
    const port = Number((await cli.logged(/\/connect 127\.0\.0\.1:(\d+)/))[1]);
    for (let n = 0; n < 2; n++) {
      void cli.stop('SIGUSR2');
      await Promise.all([cli.logged(/Error: one/), cli.logged(/Error: two/)]);
      expect(await ask(await bound(), port, 'getinfo')).toBe('getinfo');
    }
    expect(await cli.stop()).toBe(0);
    expect(cli.stderr.match(/ at process\.faulty .*bugs\.cjs/g)).toHaveLength(2);
    if (format === 'text') return;
    const codes = cli.stderr.match(/.+/g)!.map((line) => JSON.parse(line).code);
    expect(codes).toEqual(expect.arrayContaining(['ready', 'privacy', 'fault']));
    expect(codes).not.toContain(undefined);
  });
});
