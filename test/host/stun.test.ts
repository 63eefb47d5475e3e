import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { checkStun, DEFAULT_STUN, stunServerFor } from '../../src/host';
import { Cli } from '../support/cli';
import { stunAnswer } from '../support/stun';

const cleanups: (() => unknown)[] = [];
afterEach(() => Promise.all(cleanups.splice(0).map((cleanup) => cleanup())));

/** A STUN server on loopback that puts every client at 203.0.113.9, on its true port. */
async function stunServer(answers = true) {
  const askers: number[] = [];
  const socket = createSocket('udp4', (request, { port, address }) => {
    askers.push(port);
    socket.send(answers ? stunAnswer(request, { address: '203.0.113.9', port }) : request, port, address);
  }).bind(0, '127.0.0.1');
  cleanups.push(() => socket.close());
  await once(socket, 'listening');
  const { port } = socket.address();
  return { host: '127.0.0.1', port, text: `127.0.0.1:${port}`, askers };
}

async function run(args: string[], env: Record<string, string> = {}): Promise<Cli> {
  const gameServer = await stunServer(false);
  const cli = new Cli(['run', gameServer.text, '--listen', '127.0.0.1:0', '--mesh', '127.0.0.1:0', ...args], env);
  cleanups.push(() => cli.stop('SIGKILL'));
  return cli;
}

describe('which server is asked', () => {
  const chosen = { host: 'stun.invalid', port: 1 };
  const choices = (address: string) =>
    [undefined, false as const, chosen].map((setting) => stunServerFor(setting, { address, port: 27960 }));

  test.each(['198.51.100.1', '2001:db8::1'])('the default, for a game at %s', (address) => {
    expect(choices(address)).toEqual([DEFAULT_STUN, undefined, chosen]);
  });

  test.each(['127.0.0.1', '::1', '10.0.0.1', '192.168.1.1', '100.64.0.1', 'fd00::1', 'fe80::1'])(
    'none unless chosen, for a game at %s',
    (address) => expect(choices(address)).toEqual([undefined, undefined, chosen]),
  );
});

describe('one check', () => {
  test('gives the public address', async () => {
    const { mapped, localPort } = await checkStun(await stunServer());
    expect(mapped).toEqual({ address: '203.0.113.9', port: localPort });
  });

  test('names the cause of a failure', async () => {
    await expect(checkStun(await stunServer(false))).rejects.toThrow(/^The STUN server .* answers nonsense\.$/);
  });
});

describe('q3mesh run', () => {
  test('takes the server and the room from the environment, and logs no secret', async () => {
    const stun = await stunServer();
    const cli = await run([], { Q3MESH_STUN: stun.text, Q3MESH_ROOM: 'hunter2' });
    const [, port] = await cli.logged(/Your public address is 203\.0\.113\.9:(\d+)/);
    expect(Number(port)).toBe(stun.askers[0]);
    expect(await cli.stop()).toBe(0);
    expect(cli.stderr).toContain("the room's secret");
    expect(cli.stderr).not.toContain('hunter2');
  });

  test('asks nobody with --no-stun, --no-mesh, --private or --advertise', async () => {
    const stun = await stunServer();
    const flags = ['--no-stun', '--no-mesh', '--private', '--advertise=127.0.0.1:9'];
    const runs = await Promise.all(flags.map((flag) => run([flag], { Q3MESH_STUN: stun.text })));
    // By the time that it gives up on the game server, it would long have asked.
    await Promise.all(runs.map((cli) => cli.logged(/does not answer/)));
    expect(stun.askers).toEqual([]);
  });

  test('goes on when the STUN server has no address', async () => {
    // No resolver sends a query for a label of over 63 characters.
    const cli = await run(['--stun', `${'x'.repeat(70)}.invalid`]);
    await cli.logged(/Ready[^]*No STUN server\. Cannot find the host .* If you are behind a router/);
    expect(await cli.stop()).toBe(0);
  });

  test('refuses an empty secret', async () => {
    const cli = await run(['--no-stun'], { Q3MESH_ROOM: '' });
    expect([await cli.exited, cli.stderr]).toEqual([2, 'q3mesh: The secret in --room or Q3MESH_ROOM is empty.\n']);
  });
});
