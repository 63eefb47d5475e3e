import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Random } from '../../src/common';
import { writeConnectionless } from '../../src/q3proto';
import { runCli } from '../support/cli';
import { ask, at, bound, folderWith, mockServer, startCli } from './fixtures';

const echoingServer = () => mockServer({ sv_hostname: '^1Red\x1b[2J', mapname: 'm' });

async function start(server: string, ...args: string[]) {
  const cli = startCli(['run', server, '--listen', '127.0.0.1:0', '--no-stun', ...args]);
  return { cli, port: Number((await cli.logged(/\/connect 127\.0\.0\.1:(\d+)/))[1]) };
}

describe('a wrong call gets one line and status 2', () => {
  test.each([
    [['run', ''], /HOST:PORT/],
    [['run', '--master', 'a:b'], /port must be a number/],
    [['run', '127.0.0.1', '--frobnicate'], /unknown option '--frobnicate'/],
    [['run', '127.0.0.1', '--lisen', 'x'], /unknown option '--lisen'.*--listen/],
    [['run', '127.0.0.1:99999'], /port must be a number/],
    [['run', '127.0.0.1:0'], /port cannot be 0/],
    [['run', '127.0.0.1', '--view', 'best'], /balanced, aim, fresh/],
    [['run', '127.0.0.1', '--listen', '127.0.0.1'], /port is missing/],
    [['run', '127.0.0.1', '--status', '8080'], /host is missing/],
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
    const file = join(folderWith({ 'kept.pcap': 'precious' }), 'kept.pcap');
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

test('a server behind a proxy that passes only players is not called silent', async () => {
  const proxy = await bound();
  proxy.on('message', (datagram, from) => {
    if (datagram.includes('getchallenge'))
      proxy.send(writeConnectionless('challengeResponse 1'), from.port, from.address);
  });
  const { cli } = await start(at(proxy));
  await cli.logged(/lets players in/);
  expect(cli.stderr).not.toContain('does not answer');
});

test.each([
  ['a', true],
  ['123456789012345', true],
  ['plum kettle orbit fern', false],
])('of the room "%s" it warns: %s', async (room, warns) => {
  const { cli } = await start(at(await echoingServer()), '--room', room);
  expect(/warn .*can be guessed/.test(cli.stderr)).toBe(warns);
});

test('counts and drops stray datagrams on both ports, and logs no password', async () => {
  const probe = createSocket('udp4').bind(0, '127.0.0.1');
  await once(probe, 'listening');
  const meshPort = probe.address().port;
  await once(probe.close(), 'close');
  const { cli, port } = await start(
    at(await echoingServer()),
    '--mesh',
    `127.0.0.1:${meshPort}`,
    '--log-level',
    'debug',
  );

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

test('--no-mesh overrules a later --mesh', async () => {
  const taken = at(await bound());
  const { port } = await start(at(await bound()), '--no-mesh', '--mesh', taken);
  expect(port).toBeGreaterThan(0);
});

test('with JSON logs a failure is JSON too', async () => {
  const { status, stderr } = await runCli('run', '127.0.0.1:27961', '--no-stun', '--log-format', 'json');
  expect([status, JSON.parse(stderr)]).toMatchObject([1, { level: 'error', message: expect.stringMatching(/both/) }]);
});

test('warns of a game path that is no folder', async () => {
  const { cli } = await start(
    at(await echoingServer()),
    '--game-path',
    join(folderWith(), 'qauke'),
    '--game-path',
    __filename,
  );
  expect(cli.stderr).toMatch(/warn +--game-path .*qauke does not exist/);
  expect(cli.stderr).toMatch(/warn +--game-path .*run.test.ts is not a folder/);
});

test.each([0, 1])('takes an address that was pasted without quotes, after %i options', async (options) => {
  const server = at(await echoingServer());
  const cli = startCli([
    'run',
    ...['--no-stun', '--listen', ' 127.0.0.1:0 '].toSpliced(options, 0, '/CONNECT', server),
  ]);
  expect((await cli.logged(/(\S+) is "Red/))[1]).toBe(server);
});

test('logs JSON, and only from the level that is asked for', async () => {
  const flags = ['--listen', '127.0.0.1:0', '--no-stun', '--log-format', 'json', '--log-level', 'warn'];
  const cli = startCli(['run', at(await bound()), ...flags]);
  await cli.logged(/does not answer.*\n/);
  expect(await cli.stop()).toBe(0);
  expect(JSON.parse(cli.stderr)).toEqual({
    level: 'warn',
    code: 'server-silent',
    message: expect.stringContaining('does not answer'),
    timestamp: expect.stringMatching(/^\d{4}-.*Z$/),
  });
});

describe('variables', () => {
  const logWith = async (env: Record<string, string>, ...args: string[]) => {
    const base = { Q3MESH_LISTEN: '127.0.0.1:0', Q3MESH_NO_STUN: '1' };
    const cli = startCli(['run', at(await echoingServer()), ...args], { ...base, ...env });
    await cli.logged(/playing/);
    return cli.stderr;
  };

  test.each(['play', 'run', 'doctor', 'inspect', 'replay', 'map'])('each option of %s has one', async (command) => {
    const entries = (await runCli(command, '--help')).stdout.split(/^ {2}(?=-)/m).slice(1, -1);
    expect(entries.length).toBeGreaterThan(1);
    for (const entry of entries) {
      expect(entry).toContain(`Q3MESH_${/^--(\S+)/.exec(entry)![1].toUpperCase().replaceAll('-', '_')})`);
    }
  });

  test('a switch is off with 0', async () => {
    expect(await logWith({ Q3MESH_NO_MESH: '1' })).not.toContain('token');
    expect(await logWith({ Q3MESH_NO_MESH: '0' })).toContain('token');
  });

  test('an empty one is as none', async () => {
    expect(await logWith({ Q3MESH_STATUS: '', Q3MESH_VIEW: '' })).not.toContain('Status page');
  });

  test('the game path is a list, and the command line wins', async () => {
    const env = { Q3MESH_GAME_PATH: ['one', 'two'].join(delimiter), Q3MESH_LOG_LEVEL: 'debug' };
    expect(await logWith(env)).toContain('looked for in: one, two, ');
    expect(await logWith(env, '--game-path', 'three')).toMatch(/looked for in: three, (?!one)/);
  });

  test('a wrong value names its variable', async () => {
    const cli = startCli(['run', '127.0.0.1', '--no-stun'], { Q3MESH_VIEW: 'best' });
    expect([await cli.exited, cli.stderr]).toEqual([2, expect.stringMatching(/^q3mesh: .*Q3MESH_VIEW.*\n$/)]);
  });
});
