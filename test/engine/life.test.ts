// A real client on the real server. Each mishap strikes while its sidecar inserts snapshots for a scripted peer.

import { LivePlayer, strafe } from '../../src/player';
import { Random } from '../../src/common';
import { type Client, FACE_TO_FACE, Lab, type Server, type SidecarProcess, sleep } from '../../src/lab/engines';

const HELD = '1.0001';
const SERVER_OPTIONS = { cvars: { sv_floodProtect: 0, sv_reconnectlimit: 0 } };

let lab: Lab;
let server: Server;
let sidecar: SidecarProcess;
let alice: Client;
let peer: LivePlayer;

const timescaleBecomes = (value: string): Promise<unknown> =>
  lab.until(`a timescale of ${value}`, async () => (await alice.cvar('timescale')) === value);

/** The sidecar holds the game's clock just while it inserts. */
async function meet(): Promise<void> {
  const [ours, theirs] = FACE_TO_FACE.map(([origin, yaw]) => `setviewpos ${origin.join(' ')} ${yaw}`);
  peer.player.command(theirs);
  alice.tell(ours);
  await timescaleBecomes(HELD);
}

async function chat(text: string): Promise<void> {
  alice.tell(`say ${text}`);
  await alice.waitFor(new RegExp(`alice.*: .*${text}`));
}

beforeAll(async () => {
  lab = new Lab();
  server = await lab.server(SERVER_OPTIONS);
  const via = await lab.delays().route(server.port, { delayMs: 25 });
  sidecar = await lab.sidecar({ name: 'alice', server, via });
  const { port } = await lab.sidecar({ name: 'peer', server, via });
  const random = new Random(1);
  peer = new LivePlayer({ address: '127.0.0.1', port }, { name: 'peer', random, fps: 60, script: strafe(random) }, {});
  alice = await lab.client({ name: 'alice', server, via: sidecar, cvars: { com_maxfps: 60 } });
  await sidecar.meshedWith('peer');
});

afterAll(async () => {
  await peer?.close();
  await lab.close();
});

test('sets q3mesh 0 in mid-match takes the token away and gives the clock back', async () => {
  await meet();
  const since = server.mark();
  server.tell('sets q3mesh 0');
  await server.waitFor(/n\\alice\\.*\\c2\\\d+\\/, since);
  await timescaleBecomes('1');
  server.tell('sets q3mesh 1');
});

test("the server's own timescale stands", async () => {
  await meet();
  server.tell('timescale 1.01');
  await timescaleBecomes('1.01');
  await chat('a little faster');
  expect(await alice.cvar('timescale')).toBe('1.01');
  server.tell('timescale 1');
});

test('the machine sleeps and wakes', async () => {
  await meet();
  for (const program of [alice, sidecar]) program.signal('SIGSTOP');
  await sleep(2000);
  for (const program of [alice, sidecar]) program.signal('SIGCONT');
  await chat('awake');
  await meet();
  expect(server.log).not.toContain('ClientDisconnect');
});

test('the game is killed, and started again on the same port', async () => {
  const { port, slot } = alice;
  await alice.stop('SIGKILL');
  alice = await lab.client({ name: 'alice', server, via: sidecar, port, cvars: { com_maxfps: 60 } });
  expect(alice.slot).toBe(slot);
  await meet();
});

test('the server quits and comes back', async () => {
  const since = alice.mark();
  server.tell('quit');
  await alice.waitFor('Server quit', since);
  await server.exited;
  server = await lab.server({ ...SERVER_OPTIONS, port: server.port });
  alice.tell(`connect ${sidecar.address}`);
  await server.entered('alice');
  await chat('back again');
  expect(sidecar.log).not.toContain('bug');
});
