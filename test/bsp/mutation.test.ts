import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { loadMapFile, MapError, parseMap, type GameMap } from '../../src/bsp';
import { buildPk3 } from '../../src/lab/engines/pk3';
import { PLAYER, sampleMap, useFolders } from './support';

const folderOf = useFolders();

const word = fc.oneof(
  fc.integer({ min: -3, max: 40 }),
  fc.constantFrom(0x7fffffff, -0x80000000, 0x7fc00000, 0x7f800000, 0x4b000000, 0xffff),
  fc.integer(),
);

/** Overwrites a few words, and now and then cuts the end off. */
function mutationsOf(original: Buffer, alignment: number) {
  const place = fc.noBias(fc.nat(Math.floor((original.length - 4) / alignment))).map((index) => index * alignment);
  const edits = fc.array(fc.tuple(place, word), { minLength: 1, maxLength: 4 });
  const length = fc.oneof({ arbitrary: fc.constant(original.length), weight: 9 }, { arbitrary: place, weight: 1 });
  return fc.tuple(edits, length).map(([changes, end]) => {
    const bytes = Buffer.from(original);
    for (const [at, value] of changes) bytes.writeInt32LE(value, at);
    return bytes.subarray(0, end);
  });
}

function exercise(map: GameMap): void {
  const { collision, visibility } = map;
  const turned = { origin: [0, 0, 0], angles: [10, 20, 30] } as const;
  for (const trace of [
    collision.trace([-99, -99, 200], [99, 99, -50], ...PLAYER, -1),
    collision.traceModel(1, turned, [0, 0, 200], [0, 0, -50], ...PLAYER, -1),
  ]) {
    expect(trace.endpos.every(Number.isFinite)).toBe(true);
  }
  expect(visibility.row(visibility.clusterAt([5, 5, 5]))).toHaveLength(Math.ceil(visibility.clusterCount / 32));
  visibility.seesBox([5, 5, 5], ...PLAYER);
  void map.entities;
  map.plan();
}

/** Counts both outcomes, so that a test cannot pass by never reaching one of them. */
class Outcomes {
  read = 0;
  refused = 0;

  async judge(load: () => GameMap | Promise<GameMap>): Promise<void> {
    try {
      exercise(await load());
      this.read++;
    } catch (error) {
      if (!(error instanceof MapError)) throw error;
      expect(error.message).toMatch(/^\P{Cc}+$/u);
      this.refused++;
    }
  }
}

test('a mutated map is usable or is refused on one line', async () => {
  const outcomes = new Outcomes();
  await fc.assert(
    fc.asyncProperty(mutationsOf(sampleMap(), 4), (bytes) => outcomes.judge(() => parseMap(bytes))),
    { seed: 1, numRuns: 600 },
  );
  expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(100);
});

test.each([false, true])('so is a mutated pk3 (stored: %s)', async (stored) => {
  const outcomes = new Outcomes();
  const path = join(folderOf({}), 'mutated.pk3');
  const original = buildPk3({ 'readme.txt': 'hello', 'maps/dm.bsp': sampleMap() }, { stored });
  await fc.assert(
    fc.asyncProperty(mutationsOf(original, 1), (bytes) => {
      writeFileSync(path, bytes);
      return outcomes.judge(async () => (await loadMapFile(path)).map);
    }),
    { seed: 1, numRuns: 150 },
  );
  expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(0);
});
