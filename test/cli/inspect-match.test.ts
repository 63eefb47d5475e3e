// What `inspect` says of a whole match: its players, their legs, the mesh and the lag.

import { Writable } from 'node:stream';
import type { Datagram } from '../../src/capture';
import { inspect } from '../../src/cli/inspect';
import { isConnectionless } from '../../src/q3proto';
import { replayCapture } from '../../src/replay';
import { temporaryFiles } from '../capture/files';
import { ScriptedConnection } from '../capture/scripted-connection';
import { capturePath, datagramsOf, pcapOf } from '../support/captures';
import { runCli } from '../support/cli';

const fileOf = temporaryFiles();

async function report(capture: string | readonly Datagram[], json = true) {
  let text = '';
  const sink = (take: (chunk: string) => unknown) =>
    new Writable({ write: (chunk, _encoding, done) => (take(chunk), done()) });
  const path = typeof capture === 'string' ? capturePath(capture) : fileOf(pcapOf(capture));
  await inspect(
    path,
    { json, lag: true },
    sink((chunk) => (text += chunk)),
    sink(() => {}),
  );
  return json ? JSON.parse(text) : text;
}

const between = (low: number, high: number) => ({ asymmetricMatch: (value: number) => value >= low && value <= high });
/** Each way takes 25 ms in all of these captures. */
const PING = between(50, 62);

/** Both legs of two sidecars, and the mesh. */
let meshed: Datagram[];
let whole: Awaited<ReturnType<typeof report>>;
const portOf = (id: number): number => Number(whole.connections[id].client.split(':')[1]);
const without = (...ids: number[]): Datagram[] =>
  meshed.filter(({ from, to }) => !ids.map(portOf).some((port) => port === from.port || port === to.port));

beforeAll(async () => {
  meshed = await datagramsOf(capturePath('arena-meshed'));
  whole = await report(meshed);
});

describe('a meshed match', () => {
  test('has two legs for each player', async () => {
    expect(whole.connections).toMatchObject([
      { side: 'game', otherLegs: [1], players: [{ token: true }, { token: true }] },
      { side: 'server', otherLegs: [0] },
      { side: 'game', otherLegs: [3] },
      { side: 'server', otherLegs: [2] },
    ]);
    const inserted = (game: number) => whole.connections[game].snapshots - whole.connections[game + 1].snapshots;
    expect(whole.players).toEqual([
      { clientNum: 0, name: 'alice', connections: [0, 1], pingMs: PING, token: true, insertedSnapshots: inserted(0) },
      { clientNum: 1, name: 'bob', connections: [2, 3], pingMs: PING, token: true, insertedSnapshots: inserted(2) },
    ]);
    expect(await report(meshed, false)).toMatch(
      /the same player as connection 1\n[^]*alice \(0\) +0, 1 +\d+ ms +yes +511\n[^]*Mesh: 1263 packets[^]*alice \(0\) sees bob \(1\) +\d ms/,
    );
  });

  test("has the lag of the games' legs, and not that of the server's stream", () => {
    const lag = { displayLagMs: between(3, 12), reactionMs: between(3, 15), badShare: between(0, 0.02) };
    expect(whole.pairs).toMatchObject([
      { watcher: 0, mover: 1, ...lag },
      { watcher: 1, mover: 0, ...lag },
    ]);
  });

  test("counts every datagram that is not Quake's for the mesh, by the slots of its ends", () => {
    const rest = without(0, 1, 2, 3).filter(({ payload }) => !isConnectionless(payload));
    expect(whole.mesh).toMatchObject({
      packets: rest.length,
      bytes: Buffer.concat(rest.map(({ payload }) => payload)).length,
      flows: [
        { fromSlot: 0, toSlot: 1 },
        { fromSlot: 1, toSlot: 0 },
      ],
    });
  });

  test("without one game's leg still says how that player was seen, and why not what it saw", async () => {
    const { pairs, players, warnings } = await report(without(2));
    const { displayLagMs } = whole.pairs[0];
    expect(pairs).toMatchObject([{ watcher: 0, mover: 1, displayLagMs: between(displayLagMs - 6, displayLagMs + 1) }]);
    expect(players[1]).toMatchObject({ pingMs: PING, token: true, insertedSnapshots: null });
    expect(warnings).toEqual([expect.stringMatching(/^what bob saw is not in the capture/)]);
  });

  test("without the server's legs has the same lag, and nearly the same count of inserted snapshots", async () => {
    const { pairs, players } = await report(without(1, 3));
    expect(pairs).toEqual(whole.pairs);
    expect(players).toMatchObject(
      whole.players.map(({ insertedSnapshots: count }) => ({
        token: true,
        insertedSnapshots: between(0.97 * count, 1.03 * count),
      })),
    );
  });

  test('in a recording has ping, tokens and the mesh', async () => {
    expect(await report('arena-recording')).toMatchObject({
      connections: [{ side: 'server', otherLegs: [], players: [{ token: true }, { token: true }] }],
      players: [{ name: 'alice', pingMs: PING, token: true, insertedSnapshots: null }],
      mesh: { flows: [{ fromSlot: 0, packets: whole.mesh.flows[0].packets }, { fromSlot: 1 }] },
      pairs: [],
    });
  });
});

describe('a plain match', () => {
  test.each(['arena-baseq3', 'arena-baseq3-at-server'])('has the same ping and lag in %s', async (name) => {
    const player = { pingMs: PING, token: false, insertedSnapshots: 0 };
    const lag = { displayLagMs: between(118, 126), reactionMs: between(85, 105) };
    expect(await report(name)).toMatchObject({
      connections: [{ side: null }, { side: null }],
      players: [player, player],
      mesh: { packets: 0 },
      pairs: [lag, lag],
    });
  });

  test('has the lag that a replay calls plain, also when it is played for longer than one piece', async () => {
    const duel = await datagramsOf(capturePath('arena-baseq3'));
    const start = duel.filter(({ timeMs }) => timeMs < duel[0].timeMs + 5000);
    const { pairs } = await replayCapture(fileOf(pcapOf(start)), { plain: [0, 1] });
    const lags = pairs.map(({ plain }) => ({ displayLagMs: expect.closeTo(plain.displayLagMs, 1) }));
    expect(lags).toHaveLength(2);
    expect((await report(start)).pairs).toMatchObject(lags);

    const laps = [...Array(8).keys()].flatMap((lap) =>
      start.map((each) => ({ ...each, timeMs: each.timeMs + 10_000 * lap })),
    );
    const long = await report(laps);
    expect(long.players).toHaveLength(16);
    expect(long.pairs).toMatchObject(Array(8).fill(lags).flat());
  });

  test('has no mesh, whatever else begins with the same byte', async () => {
    const duel = await datagramsOf(capturePath('arena-baseq3'));
    const [a, b] = [53, 40_000].map((port) => ({ address: '192.0.2.1', port }));
    const sequenced = (n: number) => Buffer.concat([Buffer.from(Int32Array.of(n).buffer), Buffer.alloc(30)]);
    const noise = [
      // A question and its answer with one id, a repeated request, and a connection whose start is missing.
      ...[
        [a, b],
        [b, a],
      ].map(([from, to]) => ({ from, to, payload: Buffer.alloc(40, 1) })),
      ...Array(9).fill({ from: { ...a, port: 68 }, to: { ...b, port: 67 }, payload: Buffer.alloc(300, 1) }),
      ...[...Array(2000).keys()].map((n) => {
        const [from, to] = n % 2 ? [{ ...a, port: 1 }, b] : [b, { ...a, port: 1 }];
        return { from, to, payload: sequenced(300 + (n >> 1)) };
      }),
    ].map((each) => ({ ...each, timeMs: duel[0].timeMs }));
    expect((await report([...noise, ...duel.slice(0, 50)])).mesh).toEqual({ packets: 0, bytes: 0, flows: [] });
  });
});

test('a link without a hello is the mesh once both ends have spoken, whatever the types of its packets', async () => {
  const [a, b] = [1, 2].map((port) => ({ address: '192.0.2.1', port }));
  const datagrams = [...Array(10).keys()].map((n) => {
    const [from, to] = n % 2 ? [a, b] : [b, a];
    return { from, to, timeMs: n, payload: Buffer.of(1, 20 + n, 0, 0, 0, 0) };
  });
  const flow = { fromSlot: null, toSlot: null, packets: 5, bytes: 30 };
  expect((await report(datagrams)).mesh).toMatchObject({ packets: 10, flows: [flow, flow] });
});

test("a token is its slot's last player's, and one leg's word for it holds for the other", async () => {
  const token = `q1${'A'.repeat(30)}`;
  const leg = (port: number) =>
    new ScriptedConnection({ client: { address: '192.0.2.7', port } }).gamestate('arena').loaded();
  const outer = leg(1)
    .serverCommand(`cs 544 "n\\stays\\c2\\5 ${token}"`)
    .serverCommand(`cs 545 "n\\goes\\c2\\5 ${token}"`)
    .serverCommand('cs 545 ""')
    .serverCommand('cs 545 "n\\comes"');
  const inner = leg(2).serverCommand('cs 544 "n\\stays\\c2\\5"').serverCommand('cs 545 "n\\comes"');
  const { connections } = await report([...outer.datagrams, ...inner.datagrams]);
  const players = [
    { name: 'stays', token: true },
    { name: 'comes', token: false },
    { name: 'me', token: false },
  ];
  expect(connections).toMatchObject([
    { side: 'server', players },
    { side: 'game', players },
  ]);
});

test('--lag does not go with --messages', async () => {
  const { status, stderr } = await runCli('inspect', capturePath('download'), '--lag', '--messages');
  expect([status, stderr]).toEqual([2, expect.stringContaining("cannot be used with option '--lag'")]);
});
