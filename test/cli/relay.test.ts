import { once } from 'node:events';
import { examineRoutes } from '../../src/cli/doctor-routes';
import { readConnectionless, writeConnectionless } from '../../src/q3proto';
import { at, bound, mockServer, startCli } from './fixtures';

const ANY_PORT = ['--listen', '127.0.0.1:0'];

/** A server that lists one player to whoever has the password, in two datagrams. */
async function serverWithRcon(password: string) {
  const server = await bound();
  server.on('message', (datagram, { port, address }) => {
    const { command, args } = readConnectionless(datagram);
    const table =
      args[0] === password ? ['map: dm1\n-- ---\n 0 0 5 a ^7127.0', '.0.1 25000\n\n'] : ['Bad rconpassword.\n'];
    const answers =
      command === 'rcon' ? table.map((text) => `print\n${text}`) : ['statusResponse\n\\sv_maxclients\\12\n'];
    for (const answer of answers) server.send(writeConnectionless(answer), port, address);
  });
  return server;
}

async function freePort(): Promise<number> {
  const socket = await bound();
  const { port } = socket.address();
  await once(socket.close(), 'close');
  socket.close = () => socket;
  return port;
}

const findings = async (info: Record<string, string | number>, settings = {}) => {
  const found = await examineRoutes((await mockServer(info)).address(), settings);
  return Object.fromEntries(found.map(({ check, status, message }) => [check, `${status}: ${message}`]));
};

test('it listens at the port that the server names, where doctor finds it', async () => {
  const info = { sv_maxclients: 8, q3mesh_relay: await freePort() };
  const cli = startCli(['relay', at(await mockServer(info))]);
  await cli.logged(/has 8 slots, and names this relay[^]*Ready.*serves any sidecar/);
  expect(await findings(info, { private: true })).toMatchObject({
    relay: `ok: It answers at 127.0.0.1:${info.q3mesh_relay}.`,
    route: expect.stringMatching(/^ok: Through the relay/),
  });
  expect(await cli.stop('SIGTERM')).toBe(0);
});

test('it serves health and metrics, tells the admin what to set, and logs no password', async () => {
  const args = [
    'relay',
    at(await serverWithRcon('s3cret')),
    ...ANY_PORT,
    '--status',
    '127.0.0.1:0',
    '--log-level',
    'debug',
  ];
  const cli = startCli(args, { Q3MESH_RCON_PASSWORD: 's3cret\r' });
  const [, port, url] = await cli.logged(
    /sets q3mesh_relay (\d+)[^]*(http:\S+)\/healthz[^]*Ready.*:\1 .*only the server's players/,
  );
  const get = (path: string) => fetch(url + path).then(async (it) => `${it.status} ${await it.text()}`);
  expect([Number(port) > 0, await get('/healthz')]).toEqual([true, '200 ok\n']);
  expect(await get('/metrics')).toMatch(/^q3mesh_relay_slots 12$[^]*^q3mesh_relay_forwarded_packets_total 0$/m);
  expect(await get('/other')).toMatch(/^404/);
  expect([await cli.stop(), cli.stderr.includes('s3cret')]).toEqual([0, false]);
});

test('it waits for a server that is not up, and is unhealthy meanwhile', async () => {
  const cli = startCli(['relay', at(await bound()), ...ANY_PORT, '--status', '127.0.0.1:0']);
  const [url] = await cli.logged(/http:\S+/);
  const answer = await fetch(url);
  expect([answer.status, await answer.text()]).toEqual([503, expect.stringMatching(/does not answer/)]);
});

test.each([
  ['wrong', 1, /refuses the rcon password in Q3MESH_RCON_PASSWORD/],
  ['', 2, /Q3MESH_RCON_PASSWORD is empty/],
  ['two words', 2, /rcon cannot carry/],
])('the password %j ends it with status %i', async (password, status, cause) => {
  const cli = startCli(['relay', at(await serverWithRcon('s3cret')), ...ANY_PORT], { Q3MESH_RCON_PASSWORD: password });
  expect([await cli.exited, cli.stderr.trim().split('\n')]).toEqual([status, [expect.stringMatching(cause)]]);
  if (password) expect(cli.stderr).not.toContain(password);
});

test("it names a port that is taken, or the game's own", async () => {
  const server = await mockServer({ sv_maxclients: 8 });
  const [taken, same] = [await bound(), server].map((socket) =>
    startCli(['relay', at(server), '--listen', at(socket)]),
  );
  expect([await taken.exited, await same.exited]).toEqual([1, 2]);
  expect(taken.stderr + same.stderr).toMatch(/for the relay: the port is in use[^]*is the game server's/);
});

test('doctor tells a missing relay from a silent one and a bad setting, and what that means for --private', async () => {
  const silent = (await bound()).address().port;
  const [none, mute, bad] = await Promise.all(
    [{}, { q3mesh_relay: silent }, { q3mesh_relay: 'relay.invalid:1\x1b' }].map((info) =>
      findings(info, { private: true }),
    ),
  );
  expect([none.relay, mute.relay, bad.relay]).toEqual(
    [/^skipped: The server names none/, /^warning: .* does not answer/, /^warning: .*"relay.invalid:1\?"/].map((it) =>
      expect.stringMatching(it),
    ),
  );
  for (const { route } of [none, mute, bad]) expect(route).toMatch(/^warning: None: --private/);
});
