import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import * as api from '../src';
import { Arena, ARENA_NAME, buildArena } from '../src/arena';
import { ServerPayloadEncoder } from '../src/q3proto';
import { folderWith } from './cli/fixtures';
import { capturePath, datagramsOf, observe } from './support/captures';

const ARENA = buildArena();
const DUEL = capturePath('arena-baseq3');
const EXAMPLES = join(__dirname, '../examples');

const arenaFile = () => join(folderWith({ 'arena.bsp': ARENA }), 'arena.bsp');

async function snapshotsOf(...args: Parameters<typeof api.readSnapshots>) {
  const snapshots: api.MatchSnapshot[] = [];
  for await (const snapshot of api.readSnapshots(...args)) snapshots.push(snapshot);
  return snapshots;
}

test('the API is these two functions', () => expect(Object.keys(api).sort()).toEqual(['loadMap', 'readSnapshots']));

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

  test('names what is missing', () => expect(api.loadMap('nowhere.bsp')).rejects.toThrow('nowhere.bsp: no such file'));
});

describe('the examples run against the built package', () => {
  const cases: Record<string, () => [args: string[], output: RegExp]> = {
    'frontier.mjs': () => [[arenaFile()], /^The frontier of 0 and \d+ holds \d+ of \d+ cells\.\n$/],
    'silence.mjs': () => [[capturePath('arena-demo'), arenaFile()], /^Silent in [1-9]\d+ of \d+ samples\.\n$/],
    'tracks.mjs': () => [[DUEL], /^connection,serverTime,x,y,z\n([01](,-?\d+){4}\n){100,}$/],
  };

  test.each(readdirSync(EXAMPLES))('%s', (name) => {
    const [args, output] = cases[name]();
    expect(execFileSync(process.execPath, [join(EXAMPLES, name), ...args], { encoding: 'utf8' })).toMatch(output);
  });
});
