import { simulate } from '../../src/sim';
import { Counters } from '../../src/sidecar';
import { StatusModel } from '../../src/status';
import { readName } from '../../src/status/name';
import { DelayedTotals } from '../../src/status/totals';
import { watch } from './watch';

const fps = 30;

test('without a game only the address is known', () => {
  expect(new StatusModel({ howToJoin: 'Join.', question: null }).sample('192.0.2.1:27960', undefined, [], 0)).toEqual({
    connected: false,
    state: { gain: null, gainMs: null, cause: 'no-game', reason: 'no game is connected', advice: 'Join.' },
    question: null,
    formerPeers: [],
    server: { address: '192.0.2.1:27960', name: null, map: null, pingMs: null, snapshotIntervalMs: null },
    noMesh: null,
    peers: [],
    others: [],
    lag: null,
    delayed: null,
  });
});

test('the status follows players, links and the way to the server', () => {
  simulate({ seed: 1 }, (sim) => {
    const us = sim.join({ name: 'us', fps });
    const peer = sim.join({ name: '^1pe^7er', fps });
    sim.join({ name: 'plain', fps, sidecar: false });
    const statuses = watch(sim, us);
    const after = (ms: number) => (sim.run(ms), statuses.at(-1)!);

    expect(after(4000)).toMatchObject({
      connected: true,
      server: { name: { text: 'simulated' }, map: 'q3mesh_arena', snapshotIntervalMs: 50 },
      peers: [{ name: readName('^1pe^7er'), meshed: true, reason: null, roundTripMs: 6 }],
      others: [{ text: 'plain' }],
    });

    sim.route(peer, us).change({ cut: true });
    us.changeLink({ delayMs: 60 });
    const { peers, lag, server } = after(6000);
    expect(peers).toMatchObject([{ meshed: false, reason: 'their q3mesh does not answer', roundTripMs: null }]);
    expect(lag).toMatchObject({ meshMs: null, gainMs: null });
    expect(server.pingMs).toBeGreaterThanOrEqual(120);

    sim.server.setServerinfo({ q3mesh: '0' });
    expect(after(1000)).toMatchObject({ noMesh: "the server's admin has turned q3mesh off", peers: [] });
    us.routes.down.change({ cut: true });
    expect(after(3000)).toMatchObject({ server: { pingMs: null }, lag: null });
    us.routes.down.change({ cut: false });
    sim.run(1000);
    us.disconnect();
    expect(after(1000)).toMatchObject({ connected: false, others: [] });
  });
});

test('totals come 30 s late, and go on from one sidecar to the next', () => {
  const totals = new DelayedTotals(30_000);
  const [first, second] = [new Counters(), new Counters()];
  const shown = Array.from({ length: 41 }, (_, s) => {
    const counters = s < 5 ? first : second;
    counters.meshPacketsSent += 10;
    counters.drop('mesh', 'forged');
    return totals.pass([counters], 1000 * s);
  });
  expect(shown[30]).toBeNull();
  expect(shown.slice(31).map((it) => it?.totals.meshPacketsSent)).toEqual([20, 30, 40, 50, 60, 70, 80, 90, 100, 110]);
  expect(shown.slice(31).map((it) => it?.perSecond.meshPacketsSent)).toEqual(Array(10).fill(10));
  expect(shown[40]?.dropped).toEqual([{ from: 'mesh', reason: 'forged', count: 11 }]);
});

test.each([
  ['plain', 'plain', [['plain', 7]]],
  [
    '^1a ^4b',
    'a b',
    [
      ['a ', 1],
      ['b', 4],
    ],
  ],
  [
    '^^2x^',
    '^x^',
    [
      ['^', 7],
      ['x^', 2],
    ],
  ],
  ['^1^ax', 'x', [['x', 1]]],
  ['a\x1b[2J', 'a?[2J', [['a?[2J', 7]]],
  ['x'.repeat(1000), 'x'.repeat(128), [['x'.repeat(128), 7]]],
])('name %#', (raw, text, runs) => {
  expect(readName(raw)).toEqual({ text, runs: runs.map(([text, colour]) => ({ text, colour })) });
});
