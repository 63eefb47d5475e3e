// The shell between the bare ends of a connection, while either end moves.

import type { RemoteInfo, Socket } from 'node:dgram';
import { on } from 'node:events';
import { setImmediate as turn } from 'node:timers/promises';
import { GameFiles } from '../../src/bsp';
import {
  ClientEnd,
  Configstring,
  readConnectionless,
  ServerEnd,
  writeConnect,
  writeConnectionless,
} from '../../src/q3proto';
import { askServer, Host } from '../../src/host';
import { bound } from '../cli/fixtures';

const LOOPBACK = '127.0.0.1';
const KEYS = { framing: 'checksum', challenge: 7, qport: 5 } as const;

class Port {
  private readonly arrivals;
  readonly endpoint;

  constructor(private readonly socket: Socket) {
    this.arrivals = on(socket, 'message');
    this.endpoint = { address: LOOPBACK, port: socket.address().port };
  }

  send(datagram: Buffer | string, to: { port: number }): void {
    this.socket.send(typeof datagram === 'string' ? writeConnectionless(datagram) : datagram, to.port, LOOPBACK);
  }

  async next(): Promise<[Buffer, RemoteInfo]> {
    return (await this.arrivals.next()).value as [Buffer, RemoteInfo];
  }
}

const newPort = async () => new Port(await bound());

let host: Host | undefined;
afterEach(() => {
  host?.close();
  host = undefined;
  jest.restoreAllMocks();
});

async function start() {
  const [server, game] = [await newPort(), await newPort()];
  const lines: string[] = [];
  const anyPort = { address: LOOPBACK, port: 0 };
  host = await Host.open(
    { roots: [], mesh: anyPort },
    { log: (_, message, details) => void lines.push(`${details?.code}: ${message}`) },
  );
  return { server, game, lines, sidecar: (await host.serve(server.endpoint, anyPort)).address };
}

test('a host outlives its servers, and says which is in use', async () => {
  const { server, sidecar } = await start();
  const other = await newPort();
  const gateway = await host.serve(other.endpoint, { address: LOOPBACK, port: 0 });
  const { address } = gateway;
  expect(host.inUse.server).toEqual(other.endpoint);
  host.release(gateway);
  expect(host.inUse.server).toEqual(server.endpoint);
  await turn();
  expect((await host.serve(other.endpoint, address)).address).not.toEqual(sidecar);
});

async function connect() {
  const started = await start();
  const { server, game, sidecar } = started;
  game.send(writeConnect('\\challenge\\7\\qport\\5\\name\\a'), sidecar);
  const [, upstream] = await server.next();
  server.send('connectResponse 7', upstream);
  await game.next();

  const [gameEnd, serverEnd] = [new ClientEnd(KEYS), new ServerEnd(KEYS)];
  const packet = () => gameEnd.send({ serverId: 0, usercmds: [] })[0];
  const up = async (from = game) => {
    from.send(packet(), sidecar);
    return serverEnd.receive((await server.next())[0]);
  };
  const down = async (to = game, serverinfo?: string) => {
    const configstrings = new Map([[Configstring.SERVERINFO, serverinfo ?? '']]);
    const gamestate = { serverCommandSequence: 0, configstrings, baselines: new Map(), clientNum: 0, checksumFeed: 0 };
    server.send(serverEnd.send(serverinfo ? { gamestate } : {})[0], upstream);
    return gameEnd.receive((await to.next())[0]);
  };
  await up();
  return { ...started, gameEnd, packet, up, down };
}

test('follows the answer that echoes the challenge, and no other', async () => {
  const { server, game, sidecar } = await start();
  const [other, stranger] = [await newPort(), await newPort()];
  game.send('getchallenge -12 Quake3Arena', sidecar);
  const [, upstream] = await server.next();
  stranger.send('challengeResponse 1', upstream);
  stranger.send('challengeResponse 2 13 71', upstream);
  other.send('challengeResponse 7 -12 71', upstream);
  stranger.send('challengeResponse 3 -12 71', upstream);
  other.send('print\nhello', upstream);
  expect(readConnectionless((await game.next())[0]).args[0]).toBe('7');
  expect(readConnectionless((await game.next())[0]).command).toBe('print');

  game.send(writeConnect('\\challenge\\7'), sidecar);
  expect(readConnectionless((await other.next())[0]).command).toBe('connect');
  game.send('getchallenge 1 Quake3Arena', sidecar);
  expect(readConnectionless((await server.next())[0]).command).toBe('getchallenge');
});

test('a query believes another address once it has echoed a tag', async () => {
  const [server, other] = [await newPort(), await newPort()];
  const answer = askServer(server.endpoint);
  const [, asker] = await server.next();
  other.send('statusResponse\n\\mapname\\here\n', asker);
  const [tag] = readConnectionless((await server.next())[0]).args;
  other.send(`infoResponse\n\\challenge\\${tag}`, asker);
  expect(await answer).toEqual({ info: '\\mapname\\here', from: other.endpoint });
});

test('a query does not believe another address without the tag', async () => {
  const [server, stranger] = [await newPort(), await newPort()];
  const answer = askServer(server.endpoint);
  const [, asker] = await server.next();
  stranger.send('statusResponse\n\\mapname\\forged\n', asker);
  stranger.send('infoResponse\n\\challenge\\guess', asker);
  server.send('statusResponse\n\\mapname\\here\n', asker);
  expect(await answer).toMatchObject({ info: '\\mapname\\here' });
});

test('follows the game to another port, and back', async () => {
  const { game, up, down } = await connect();
  for (const port of [await newPort(), game]) {
    expect(await up(port)).toMatchObject({ kind: 'message' });
    expect(await down(port)).toMatchObject({ kind: 'message' });
  }
  expect(host!.drivers).toHaveLength(1);
});

test('does not follow a replay, another qport or a wrong checksum', async () => {
  const { server, game, sidecar, packet, down } = await connect();
  const stranger = await newPort();
  const [old, newer] = [packet(), packet()];
  for (const datagram of [old, newer]) game.send(datagram, sidecar);
  for (const datagram of [old, newer]) stranger.send(datagram, sidecar);
  for (const keys of [{ qport: 6 }, { challenge: 8 }]) {
    const end = new ClientEnd({ ...KEYS, ...keys });
    end.skip(9);
    stranger.send(end.send({ serverId: 0, usercmds: [] })[0], sidecar);
  }
  game.send('getinfo', sidecar);
  while (!(await server.next())[0].includes('getinfo'));
  expect(host!.drivers.map((driver) => driver.game)).toEqual([game.endpoint]);
  expect(await down()).toMatchObject({ kind: 'message' });
});

test('a datagram that the game sends three times leaves three times, and no more', async () => {
  const { server, game, sidecar, gameEnd, packet } = await connect();
  gameEnd.queueCommand('disconnect');
  const goodbye = packet();
  for (let copy = 0; copy < 5; copy++) game.send(goodbye, sidecar);
  game.send('getinfo', sidecar);
  const [first] = await server.next();
  expect([(await server.next())[0], (await server.next())[0]]).toEqual([first, first]);
  expect(readConnectionless((await server.next())[0]).command).toBe('getinfo');
});

test('a refusal over the CD key is explained once', async () => {
  const { server, game, sidecar, lines } = await start();
  for (const refusal of ['Server is full.', 'Awaiting CD key authorization', 'CLIENT_UNKNOWN_TO_AUTH']) {
    game.send('getchallenge 1', sidecar);
    server.send(`print\n${refusal}\n`, (await server.next())[1]);
    await game.next();
    expect(lines.slice(1)).toEqual(refusal.includes('full') ? [] : [expect.stringMatching(/^cd-key: .*sv_strictAuth/)]);
  }
});

test.each([
  ['\\sv_dlURL\\http://example.org', 1],
  ['', 0],
])('a game that leaves before it has loaded, with %j, is told of the Referer %i times', async (extra, times) => {
  jest.spyOn(GameFiles.prototype, 'loadMap').mockReturnValue(new Promise(() => {}));
  const { game, gameEnd, up, down, lines } = await connect();
  await down(game, `\\mapname\\new${extra}`);
  gameEnd.queueCommand('disconnect');
  await up();
  await up();
  expect(lines.filter((line) => /^download: .*Referer/.test(line))).toHaveLength(times);
});

test.each(['found', 'missing'])('an overtaken search for a map that is %s says nothing', async (outcome) => {
  const searches: { resolve(found: never): void; reject(error: Error): void }[] = [];
  jest
    .spyOn(GameFiles.prototype, 'loadMap')
    .mockImplementation(() => new Promise((resolve, reject) => searches.push({ resolve, reject })));
  const { game, down, lines } = await connect();
  for (const map of ['first', 'second']) await down(game, `\\mapname\\${map}\\gamename\\baseq3`);
  searches[1].reject(new Error('Not second.'));
  if (outcome === 'found') searches[0].resolve({ source: 'first' } as never);
  else searches[0].reject(new Error('Not first.'));
  await turn();
  expect(lines.filter((line) => line.startsWith('map: '))).toEqual([expect.stringContaining('Not second.')]);
});
