// `q3mesh run` between the two bare ends of a connection.

import type { RemoteInfo, Socket } from 'node:dgram';
import { once } from 'node:events';
import { ClientEnd, Configstring, ServerEnd, writeConnect, writeConnectionless } from '../../src/q3proto';
import { at, bound, folderWith, startCli } from '../cli/fixtures';

const LOOPBACK = '127.0.0.1';
const KEYS = { framing: 'checksum', challenge: 7, qport: 5 } as const;
const SPEECH = { codec: 'opus', generation: 1, sequence: 2, frames: 3, flags: 1, data: Uint8Array.of(9, 8) } as const;

const next = async (socket: Socket) => (await once(socket, 'message')) as [Buffer, RemoteInfo];

async function connect(folder = folderWith()) {
  const [server, game] = [await bound(), await bound()];
  const cli = startCli([
    'run',
    at(server),
    '--log-level=debug',
    '--listen',
    `${LOOPBACK}:0`,
    '--no-stun',
    '--game-path',
    folder,
  ]);
  // The sidecar's own question for the server's name.
  const asked = next(server);
  const port = Number((await cli.logged(/\/connect 127\.0\.0\.1:(\d+)/))[1]);
  await asked;

  /** The sidecar repeats its question, from a socket of its own. */
  const fromGame = async (datagram: Buffer) => {
    game.send(datagram, port, LOOPBACK);
    let arrival = await next(server);
    while (arrival[0].includes('getstatus')) arrival = await next(server);
    return arrival;
  };
  const [, upstream] = await fromGame(writeConnect('\\challenge\\7\\qport\\5\\name\\a'));
  const fromServer = async (datagram: Buffer) => {
    server.send(datagram, upstream.port, LOOPBACK);
    return (await next(game))[0];
  };
  await fromServer(writeConnectionless('connectResponse 7'));

  const [gameEnd, serverEnd] = [new ClientEnd(KEYS), new ServerEnd(KEYS)];
  const up = async (packet: Partial<Parameters<ClientEnd['send']>[0]>) =>
    serverEnd.receive((await fromGame(gameEnd.send({ serverId: 0, usercmds: [], ...packet })[0]))[0]);
  const down = async (content: Parameters<ServerEnd['send']>[0]) =>
    gameEnd.receive(await fromServer(serverEnd.send(content)[0]));
  await up({});
  return { cli, up, down, upstream };
}

test('speech passes both ways', async () => {
  const { up, down } = await connect();
  const [spoken, heard] = [
    { ...SPEECH, recipients: new Uint8Array(8).fill(1) },
    { ...SPEECH, sender: 3 },
  ];
  expect(await up({ voice: [spoken] })).toMatchObject({ message: { voice: [spoken] } });
  expect(await down({ voice: [heard] })).toMatchObject({ message: { voice: [heard] } });
});

test("a stranger's datagram on the socket to the server is counted, and the connection goes on", async () => {
  const { cli, down, upstream } = await connect();
  const stranger = await bound();
  await new Promise((sent) => stranger.send(writeConnectionless('disconnect'), upstream.port, LOOPBACK, sent));
  expect(await down({})).toMatchObject({ kind: 'message' });
  await cli.stop();
  expect(cli.stderr).toContain('1 (server: stranger)');
});

test.each([
  ['no map', { 'maps/other.bsp': '' }],
  ['a broken map', { 'maps/nowhere.bsp': 'not a map' }],
])('%s costs one line that names the folder, and the connection goes on', async (_, files) => {
  const folder = folderWith(files);
  const { cli, down } = await connect(folder);
  const configstrings = new Map([[Configstring.SERVERINFO, '\\mapname\\nowhere\\gamename\\baseq3']]);
  const gamestate = { serverCommandSequence: 0, configstrings, baselines: new Map(), clientNum: 0, checksumFeed: 0 };
  expect(await down({ gamestate })).toMatchObject({ message: { gamestate } });
  await cli.logged(/No mesh on this map.*\n/);
  expect(cli.stderr.match(/No mesh.*/g)).toEqual([expect.stringContaining(folder)]);
  expect(await down({})).toMatchObject({ kind: 'message' });
});
