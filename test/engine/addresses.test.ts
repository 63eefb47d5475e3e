// What the plain game can join and survive, with real clients.

import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { type Client, Lab, QUAKE3E, type Server } from '../../src/lab/engines';
import { DIST } from '../../src/lab/engines/workspace';

const CVARS = { com_maxfps: 60 };

let lab: Lab;
let server: Server;
/** The server listens on every address, and answers this one from 127.0.0.1. */
let secondAddress: { address: string };

beforeAll(async () => {
  lab = new Lab();
  server = await lab.server({ cvars: { sv_floodProtect: 0, sv_reconnectlimit: 0 } });
  await server.ask(
    'set net_ip 0.0.0.0; set net_port6 27960; set net_enabled 3; net_restart',
    'Opening IP socket: 0.0.0.0',
  );
  secondAddress = { address: `127.0.0.2:${server.port}` };
});

afterAll(() => lab.close());

async function chat(client: Client, text: string): Promise<void> {
  client.tell(`say ${text}`);
  await client.waitFor(new RegExp(`${client.name}.*: .*${text}`));
}

const guidOf = async ({ name }: Client): Promise<string> =>
  (await server.ask(`dumpuser ${name}`, /cl_guid +([0-9A-F]{32})/))[1];

/** The GUIDs that the server sees through the sidecar, to which the client is connected, and then directly. */
async function guids(client: Client): Promise<[string, string]> {
  const throughSidecar = await guidOf(client);
  const since = server.mark();
  client.tell('disconnect');
  await server.waitFor('ClientDisconnect', since);
  await client.join(secondAddress.address);
  return [throughSidecar, await guidOf(client)];
}

async function q3mesh(...args: string[]): Promise<string> {
  const program = lab.run('q3mesh', [process.execPath, join(DIST, 'cli/main.js'), ...args]);
  await program.exited;
  return program.log;
}

test('a server that answers from another address, a game that changes its port, a sidecar that is killed', async () => {
  const options = { name: 'alice', server, via: secondAddress };
  const first = await lab.sidecar(options);
  const alice = await lab.client({ name: 'alice', server, via: first, cvars: CVARS });
  await first.waitFor(`The server answers from ${server.address}`);
  await first.waitFor('playing oa_bases3');

  const port = lab.freePort();
  alice.tell(`set net_port ${port}; net_restart`);
  await first.waitFor(`The game has moved to port ${port}`);
  await chat(alice, 'from another port');

  await first.stop('SIGKILL');
  const second = await lab.sidecar({ ...options, port: first.port });
  await alice.waitFor(/q3mesh: .*type: \/reconnect/);
  await second.waitFor('type: /reconnect');
  const since = server.mark();
  alice.tell('reconnect');
  expect(await server.entered('alice', since)).toBe(alice.slot);
  await chat(alice, 'back again');
  expect(second.log.match(/type: \/reconnect/g)).toHaveLength(1);

  const [throughSidecar, direct] = await guids(alice);
  expect(throughSidecar).toBe(direct);
  await alice.stop();
});

test('doctor finds a server that answers from another address, and says when there is no route', async () => {
  expect(await q3mesh('doctor', secondAddress.address, '--no-stun')).toContain(`It answers from ${server.address}.`);
  // This namespace has only loopback.
  const offline = await q3mesh('doctor', '192.0.2.1', '--stun', '192.0.2.2');
  expect(offline).toContain('There is no route to the server 192.0.2.1:27960');
  expect(offline).toContain('The STUN server 192.0.2.2:3478 cannot be reached');
});

test('a link-local server, by the number of its interface', async () => {
  execFileSync('ip', ['address', 'replace', 'fe80::27/64', 'dev', 'lo', 'nodad']);
  try {
    const sidecar = await lab.sidecar({ name: 'carol', server, via: { address: '[fe80::27%1]:27960' } });
    const carol = await lab.client({ name: 'carol', server, via: sidecar, cvars: CVARS });
    await chat(carol, 'over the link');
    await carol.stop();
  } finally {
    execFileSync('ip', ['address', 'delete', 'fe80::27/64', 'dev', 'lo']);
  }
});

(QUAKE3E ? test : test.skip).each([
  ['no CD key', 'blank', undefined],
  ['a CD key', 'keyed', 'a'.repeat(16)],
])('Quake3e with %s keeps its GUID, and what it says three times', async (_, name, q3key) => {
  const sidecar = await lab.sidecar({ name, server, via: { address: `q3a://${secondAddress.address}/` } });
  const port = lab.freePort();
  const sequenced = 'udp[8:4] != 0xffffffff';
  const capture = await lab.capture(`udp dst port ${server.port} and not src port ${port} and ${sequenced}`);
  const files = q3key ? { q3key } : undefined;
  const client = await lab.client({ name, server, via: sidecar, engine: 'quake3e', cvars: CVARS, files, port });
  const keys = `${q3key ?? ' '.repeat(16)}\0${' '.repeat(15)}\0\0`;
  const guid = createHash('md5')
    .update(keys + secondAddress.address)
    .digest('hex')
    .toUpperCase();
  expect(await guids(client)).toEqual([guid, guid]);
  expect(sidecar.log).not.toContain('cl_guid');

  const dump = execFileSync('tcpdump', ['-r', await capture.finish(), '-tnx'], { encoding: 'latin1', stdio: 'pipe' });
  // The payload begins at the thirteenth byte of a packet's second line.
  const sequences = [...dump.matchAll(/0x0010: +(?:\w{4} ){6}(\w{4} \w{4})/g)].map(([, sequence]) => sequence);
  const copies = [...new Set(sequences)].map((one) => sequences.filter((sequence) => sequence === one).length);
  // The first packet after loading, and the goodbye.
  expect(copies.filter((count) => count > 1)).toEqual([3, 3]);
  await client.stop();
});
