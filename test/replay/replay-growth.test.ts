import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { drawnFrames } from '../../src/lag/drawn';
import { replayCapture } from '../../src/replay';
import { ConnectionIndex, type IndexEntry } from '../../src/replay/connection-index';
import { useFolders } from '../bsp/support';
import { capturePath, datagramsOf, pcapOf } from '../support/captures';

jest.mock('../../src/lag/drawn', () => {
  const real = jest.requireActual('../../src/lag/drawn');
  return { ...real, drawnFrames: jest.fn(real.drawnFrames) };
});

const folderOf = useFolders();

test('a replay looks at a pair of players only while both are there', async () => {
  const duel = await datagramsOf(capturePath('arena-baseq3'));
  const [{ timeMs: start, to: server }] = duel;
  const visit = duel.filter(({ timeMs }) => timeMs < start + 1500);
  const VISITS = 9;
  const visits = Array.from({ length: VISITS }, (_, i) => {
    const moved = (end: typeof server) => (end.port === server.port ? end : { ...end, address: `192.0.2.${i + 1}` });
    return visit.map((each) => ({
      ...each,
      timeMs: each.timeMs + 10_000 * i,
      from: moved(each.from),
      to: moved(each.to),
    }));
  });
  const path = join(folderOf({}), 'visits.pcap');
  writeFileSync(path, pcapOf(visits.flat()));

  const { connections } = await replayCapture(path);
  expect(connections.map(({ clientNum }) => clientNum).join('')).toBe('01'.repeat(VISITS));
  // Each of two looks at the other, and once more if their visit lies across the edge of a piece.
  expect(jest.mocked(drawnFrames).mock.calls.length).toBeGreaterThanOrEqual(2 * VISITS);
  expect(jest.mocked(drawnFrames).mock.calls.length).toBeLessThanOrEqual(2 * VISITS + 2);
});

test('sorting ten times the connections into matches is ten times the work', () => {
  const looksAt = (count: number): number => {
    let looks = 0;
    const counting: ProxyHandler<IndexEntry> = { get: (part, key) => (looks++, part[key as keyof IndexEntry]) };
    const index = new ConnectionIndex();
    for (let id = 0; id < count; id++) {
      const [evening, map] = [Math.floor(id / 10), Math.floor(id / 5)];
      // The fifth player of an evening stays for its second map.
      const checksumFeeds = new Set(id % 10 === 4 ? [map, 2 * evening + 1] : [map]);
      const gamestate = { now: 4000 * id, clientNum: 0, checksumFeed: map };
      index.entries.set(
        id,
        new Proxy({ id, name: '', messages: 1, gamestate, checksumFeeds, alreadyMeshed: false }, counting),
      );
    }
    expect(index.matches().map(({ length }) => length)).toEqual(Array(count / 10).fill(10));
    return looks;
  };
  expect(looksAt(500) / looksAt(50)).toBeLessThan(11);
});
