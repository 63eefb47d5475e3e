import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import * as api from '../src';
import { Arena, ARENA_NAME, buildArena } from '../src/arena';
import { ServerPayloadEncoder } from '../src/q3proto';
import { folderWith } from './cli/fixtures';
import { capturePath, datagramsOf, observe, pcapOf } from './support/captures';

const ARENA = buildArena();
const DUEL = capturePath('arena-baseq3');
const EXAMPLES = join(__dirname, '../examples');

const arenaFile = () => join(folderWith({ 'arena.bsp': ARENA }), 'arena.bsp');

/** The start of the duel: the two join far apart, and are then put face to face. */
async function duelFile(seconds: number) {
  const datagrams = await datagramsOf(DUEL);
  const start = datagrams.filter(({ timeMs }) => timeMs < datagrams[0].timeMs + 1000 * seconds);
  return join(folderWith({ 'duel.pcap': pcapOf(start) }), 'duel.pcap');
}

async function snapshotsOf(...args: Parameters<typeof api.readSnapshots>) {
  const snapshots: api.MatchSnapshot[] = [];
  for await (const snapshot of api.readSnapshots(...args)) snapshots.push(snapshot);
  return snapshots;
}

test('the API is these functions', () =>
  expect(Object.keys(api).sort()).toEqual(['loadMap', 'measureLag', 'readSnapshots', 'replay', 'simulate']));

describe('readSnapshots', () => {
  test('shows each player where their own client is told that they are', async () => {
    const snapshots = await snapshotsOf(DUEL);
    const first = snapshots.findLast(({ connection, players }) => connection === 0 && players.length === 2)!;
    const second = snapshots.find(({ connection, serverTime }) => connection === 1 && serverTime === first.serverTime)!;
    expect(first).toMatchObject({ map: ARENA_NAME, timeMs: expect.any(Number) });
    expect(first.players.map(({ name }) => name).sort()).toEqual(['alice', 'bob']);
    const [seen, own] = [first.players[1], second.players[0]];
    expect(seen.name).toBe(own.name);
    expect(Math.hypot(...seen.origin.map((value, axis) => value - own.origin[axis]))).toBeLessThan(2);
  });

  test('leaves out the empty snapshots of a game that is loading', async () => {
    const snapshots = await snapshotsOf(capturePath('arena-demo'));
    const views = new Set(snapshots.map(({ connection, map, players }) => `${connection} ${map} ${players[0].name}`));
    expect(views.size).toBe(2);
  });

  test('reads a demo as it reads the capture of the same messages', async () => {
    const encoder = new ServerPayloadEncoder();
    const records = observe(await datagramsOf(DUEL))
      .filter((seen) => seen.kind === 'server' && seen.connection.id === 0)
      .flatMap((seen) => (seen.kind === 'server' && (seen.message.gamestate || seen.message.snapshot) ? [seen] : []))
      .filter((_, index, all) => index >= all.findIndex(({ message }) => message.gamestate))
      .flatMap(({ sequence, message }) => {
        const payload = Buffer.from(encoder.encode(sequence, message, undefined));
        return [Buffer.from(Int32Array.of(sequence, payload.length).buffer), payload];
      });
    const folder = folderWith({ 'duel.dm_71': Buffer.concat([...records, Buffer.alloc(8, 0xff)]) });

    const captured = (await snapshotsOf(DUEL)).filter(({ connection }) => connection === 0);
    const demo = await snapshotsOf(join(folder, 'duel.dm_71'));
    expect(demo.length).toBeGreaterThan(20);
    expect(demo.at(-1)).toEqual({ ...captured.at(-1), timeMs: undefined });
  });

  test('warns of a file that is cut off, and rejects one that is no capture', async () => {
    const folder = folderWith({ cut: gunzipSync(readFileSync(DUEL)).subarray(0, -3), text: 'hello' });
    const onWarning = jest.fn();
    expect(await snapshotsOf(join(folder, 'cut'), { onWarning })).not.toEqual([]);
    expect(onWarning).toHaveBeenCalledWith(expect.stringContaining('truncated'));
    await expect(snapshotsOf(join(folder, 'text'))).rejects.toThrow(/^cannot read .*text/);
  });
});

describe('loadMap', () => {
  test('gives frontiers whose sets do not see each other', async () => {
    const map = await api.loadMap(ARENA_NAME, { gamePaths: [folderWith({ [`${ARENA_NAME}.bsp`]: ARENA })] });
    const [a, b] = [map.cellAt(Arena.rooms.hall), map.cellAt(Arena.rooms.far)];
    const frontier = map.frontier(a, b)!;
    expect([frontier.a.has(a), frontier.b.has(b)]).toEqual([true, true]);
    expect([...frontier.a].some((ours) => [...frontier.b].some((theirs) => map.sees(ours, theirs)))).toBe(false);
    for (const other of [a, -1, b + 0.5, NaN, map.cellCount]) {
      expect([map.sees(a, other), map.frontier(a, other)]).toEqual([true, undefined]);
    }
  });

  test('has the arena without a file', async () => {
    expect((await api.loadMap(ARENA_NAME)).cellCount).toBe((await api.loadMap(arenaFile())).cellCount);
  });

  test('names what is missing', () => expect(api.loadMap('nowhere.bsp')).rejects.toThrow('nowhere.bsp: no such file'));
});

test('measureLag gives the pairs of a capture, and says why there are none', async () => {
  expect(await api.measureLag(DUEL)).toEqual([
    {
      watcher: 0,
      mover: 1,
      watcherName: 'alice',
      moverName: 'bob',
      displayLagMs: 123.8,
      reactionMs: 102,
      badShare: 0.0108,
    },
    {
      watcher: 1,
      mover: 0,
      watcherName: 'bob',
      moverName: 'alice',
      displayLagMs: 120.8,
      reactionMs: 90,
      badShare: 0.0227,
    },
  ]);
  const onWarning = jest.fn();
  expect(await api.measureLag(capturePath('download'), { onWarning })).toEqual([]);
  expect(onWarning.mock.calls).toEqual([[expect.stringContaining('no two players')]]);
});

describe('replay', () => {
  const first = async (options: api.ReplayOptions) => (await api.replay(await duelFile(3.2), options)).connections[0];

  test("asks a user's filter in each frame, and counts whom that leaves out", async () => {
    const [broadcast, pvs] = [await first({ filter: 'broadcast' }), await first({ filter: 'pvs' })];
    expect(broadcast).toMatchObject({ meshPacketsSaved: 0, framesLeftOut: 0, violations: 0 });
    expect(pvs).toMatchObject({ framesInSight: broadcast.framesInSight, framesLeftOut: 0 });
    expect(pvs.framesInSight).toBeGreaterThan(20);
    expect(pvs.meshPacketsSaved).toBeGreaterThan(20);
    expect(pvs.meshBytesSent).toBeLessThan(broadcast.meshBytesSent);

    const eyeCell = (map: api.MapCells, { origin: [x, y, z] }: api.FilteredPlayer) => map.cellAt([x, y, z + 26]);
    const own: api.InterestFilter = ({ sender, receiver, map }) => map.sees(eyeCell(map, sender), receiver.cell);
    expect(await first({ filter: own })).toEqual(pvs);
    expect(await first({ filter: ({ sender }) => sender.clientNum !== 0 })).toMatchObject({
      framesLeftOut: pvs.framesInSight,
      meshPacketsSaved: pvs.framesInSight + pvs.meshPacketsSaved,
    });
  });

  test("fails with a filter's own exception, or if that gives no answer", async () => {
    const error = new Error('mine');
    await expect(
      first({
        filter: () => {
          throw error;
        },
      }),
    ).rejects.toBe(error);
    await expect(first({ filter: async () => true })).rejects.toThrow("the filter's answer must be true or false");
  });

  test.each([
    [{ peerDelay: 5 }, 'options has no peerDelay, but: peerDelayMs'],
    [{ peerDelayMs: '5' }, "options.peerDelayMs must be a number from 0 to 1000, and is '5'"],
    [{ lossPercent: NaN }, 'options.lossPercent must be a number from 0 to 100'],
    [{ filter: 'frontiers' }, 'a function or one of frontier, pvs, broadcast'],
    [{ plain: [0, 64] }, 'options.plain[1] must be a client number'],
    [null, 'options must be an object'],
  ])('refuses %j', (options, cause) => expect(api.replay(DUEL, options)).rejects.toThrow(cause));
});

describe('simulate', () => {
  const [south, north] = Arena.duel;

  test("runs a user's script on what is drawn, and gains only between sidecars", async () => {
    const frames: api.ScriptFrame[] = [];
    const zigzag = (frame: api.ScriptFrame) => (frames.push(frame), { right: frame.timeMs % 800 < 400 ? 1 : -1 });
    const { connections, pairs } = await api.simulate({
      seconds: 2,
      peerDelayMs: 20,
      players: [
        { name: 'mover', start: south, script: zigzag, serverDelayMs: 40, fps: 60 },
        { start: north, script: 'stand', fps: 60 },
        { start: { ...north, origin: [200, 200, 24] }, script: 'stand', sidecar: false, fps: 60 },
      ],
    });
    expect(connections).toMatchObject([
      { clientNum: 0, name: 'mover', sidecar: true, realSnapshots: 40, framesInSight: 125, framesLeftOut: 0 },
      { clientNum: 1, name: 'player1', sidecar: true },
      { clientNum: 2, sidecar: false, realSnapshots: 40, insertedSnapshots: 0, meshPacketsSent: 0 },
    ]);
    expect(pairs).toMatchObject([1, 2].map((watcher) => ({ watcher, mover: 0 })));
    expect(pairs[0].displayLagMs).toBeGreaterThan(20);
    expect(pairs[0].displayLagMs).toBeLessThan(45);
    expect(pairs[1].displayLagMs).toBeGreaterThan(100);
    expect(frames.at(-1)).toMatchObject({ self: { clientNum: 0 }, others: [{ clientNum: 1 }, { clientNum: 2 }] });
  });

  test('repeats with its seed, on a map from a file too', async () => {
    const options = { seconds: 1, lossPercent: 20, filter: 'broadcast', players: [{ fps: 20 }, { fps: 20 }] } as const;
    const result = await api.simulate(options);
    expect(result.connections[0].meshPacketsSent).toBeGreaterThanOrEqual(20);
    expect(await api.simulate({ ...options, map: arenaFile() })).toEqual(result);
  });

  test.each([
    [{}, 'options.players must be an array of 1 to 64'],
    [{ players: [{ name: 'a' }, { name: 'a' }] }, 'two players are named a'],
    [{ players: [{ name: 'a\\rate\\1' }] }, 'options.players[0].name must be'],
    [{ players: [{ start: { origin: [9000, 0, 0], yaw: 0 } }] }, 'in solid or outside the map'],
    [{ players: [{ script: () => ({ right: 127 }) }] }, "the script's answer.right must be a number from -1 to 1"],
    [{ players: [{}], map: 'no_such_map' }, 'no_such_map'],
  ])('refuses %j', (options, cause) => expect(api.simulate(options)).rejects.toThrow(cause));
});

describe('the examples run against the built package', () => {
  const cases: Record<string, () => [args: (string | Promise<string>)[], output: RegExp]> = {
    'filters.mjs': () => [[duelFile(2)], /broadcast[^]*pvs[^]*frontier[^]*nearby/],
    'frontier.mjs': () => [[arenaFile()], /^The frontier of 0 and \d+ holds \d+ of \d+ cells\.\n$/],
    'silence.mjs': () => [[capturePath('arena-demo'), arenaFile()], /^Silent in [1-9]\d+ of \d+ samples\.\n$/],
    'tracks.mjs': () => [[DUEL], /^connection,serverTime,x,y,z\n([01](,-?\d+){4}\n){100,}$/],
  };

  test.each(readdirSync(EXAMPLES))('%s', async (name) => {
    const [given, output] = cases[name]();
    const args = await Promise.all(given);
    expect(execFileSync(process.execPath, [join(EXAMPLES, name), ...args], { encoding: 'utf8' })).toMatch(output);
  });
});
