import { createSocket, type RemoteInfo, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Random } from '../../src/lab/random';
import { readConnectionless, writeConnectionless } from '../../src/q3proto';
import { Cli, runCli } from '../support/cli';

const cleanups: (() => unknown)[] = [];
afterEach(() => Promise.all(cleanups.splice(0).map((cleanup) => cleanup())));

async function bound(): Promise<Socket> {
  const socket = createSocket('udp4').bind(0, '127.0.0.1');
  cleanups.push(() => socket.close());
  await once(socket, 'listening');
  return socket;
}

const at = (socket: Socket) => `127.0.0.1:${socket.address().port}`;

/** Answers each connectionless packet by naming its command. */
async function echoingServer(): Promise<Socket> {
  const server = await bound();
  server.on('message', (datagram, from: RemoteInfo) => {
    const { command } = readConnectionless(datagram);
    const answer =
      command === 'getstatus' ? 'statusResponse\n\\sv_hostname\\^1Red\x1b[2J\\mapname\\m' : `print\n${command}`;
    server.send(writeConnectionless(answer), from.port, from.address);
  });
  return server;
}

async function start(server: string, ...args: string[]) {
  const cli = new Cli(['run', server, '--listen', '127.0.0.1:0', '--no-stun', ...args]);
  cleanups.push(() => cli.stop('SIGKILL'));
  return { cli, port: Number((await cli.logged(/\/connect 127\.0\.0\.1:(\d+)/))[1]) };
}

async function ask(game: Socket, port: number, text: string): Promise<string> {
  const repeat = setInterval(() => game.send(writeConnectionless(text), port, '127.0.0.1'), 50);
  const [answer] = await once(game, 'message').finally(() => clearInterval(repeat));
  return readConnectionless(answer).body;
}

describe('a wrong call gets one line and status 2', () => {
  test.each([
    [['run'], /missing required argument 'server'/],
    [['run', '127.0.0.1', '--frobnicate'], /unknown option '--frobnicate'/],
    [['run', '127.0.0.1', '--lisen', 'x'], /unknown option '--lisen'.*--listen/],
    [['run', '127.0.0.1:99999'], /port must be a number/],
    [['run', '127.0.0.1:0'], /port cannot be 0/],
    [['run', '127.0.0.1', '--view', 'best'], /balanced, aim, fresh/],
    [['run', '127.0.0.1', '--listen', '127.0.0.1'], /port is missing/],
    [['run', '127.0.0.1', '--max-packets', 'many'], /--max-packets.*number from/],
    [['walk'], /unknown command 'walk'/],
  ])('%j', async (args, cause) => {
    const { status, stdout, stderr } = await runCli(...args, '--no-stun');
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
    expect(stderr).toMatch(/^q3mesh: .*\n$/);
    expect(stderr).toMatch(cause);
  });
});

describe('any other failure gets one line and status 1', () => {
  const failsWith = async (cause: RegExp, ...args: string[]) => {
    const { status, stderr } = await runCli('run', ...args, '--no-stun');
    expect(status).toBe(1);
    expect(stderr).toMatch(/^q3mesh: .*\n$/);
    expect(stderr).toMatch(cause);
  };

  // No resolver sends a query for a label of over 63 characters.
  test('an unknown host', () => failsWith(/Cannot find the host x+\.invalid/, `${'x'.repeat(70)}.invalid`));

  test('a port in use', async () => {
    const [server, taken] = [at(await bound()), at(await bound())];
    await failsWith(/for the game: the port is in use/, server, '--listen', taken);
    await failsWith(/for peers: the port is in use/, server, '--listen', '127.0.0.1:0', '--mesh', taken);
  });

  test('a sidecar that would talk to itself', () => failsWith(/both 127\.0\.0\.1:27961/, '127.0.0.1:27961'));

  test('a recording that would overwrite a file', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'q3mesh-'));
    cleanups.push(() => rmSync(folder, { recursive: true }));
    const file = join(folder, 'kept.pcap');
    writeFileSync(file, 'precious');
    await failsWith(/kept\.pcap.*exists/, at(await bound()), '--listen', '127.0.0.1:0', '--record', file);
    expect(readFileSync(file, 'utf8')).toBe('precious');
  });
});

test('says what a token shows, and prints the name of the server as text', async () => {
  const { cli } = await start(at(await echoingServer()));
  await cli.logged(/is "Red\?\[2J", playing m\./);
  expect(cli.stderr).toMatch(/can see your IP address/);
});

test('says that a server is silent, and goes on passing what the game sends', async () => {
  const server = await bound();
  const { cli, port } = await start(at(server));
  const game = await bound();
  game.send(writeConnectionless('getchallenge 1 Quake3Arena'), port, '127.0.0.1');
  await cli.logged(/does not answer\. Trying again/);

  server.on('message', (_, from) => server.send(writeConnectionless('print\nawake'), from.port, from.address));
  expect(await ask(game, port, 'getchallenge 1 Quake3Arena')).toBe('awake');
});

test('counts and drops stray datagrams on both ports, and logs no password', async () => {
  const probe = createSocket('udp4').bind(0, '127.0.0.1');
  await once(probe, 'listening');
  const meshPort = probe.address().port;
  await once(probe.close(), 'close');
  const { cli, port } = await start(at(await echoingServer()), '--mesh', `127.0.0.1:${meshPort}`);

  const [stranger, game, random] = [await bound(), await bound(), new Random(1)];
  for (let length = 0; length < 40; length++) {
    for (const to of [port, meshPort]) stranger.send(random.bytes(length * length), to, '127.0.0.1');
  }
  expect(await ask(game, port, 'rcon hunter2 status')).toBe('rcon');
  expect(await cli.stop()).toBe(0);
  expect(cli.stderr).toMatch(/dropped: .*\d+ \(game: stranger\)/);
  expect(cli.stderr).toMatch(/dropped: .*\d+ \(mesh: not-in-a-match\)/);
  expect(cli.stderr).not.toContain('hunter2');
});
