import { createHash } from 'node:crypto';
import type { Vec3 } from '../../src/common';
import { Format, MapError, MapLimit, parseMap, type LumpName } from '../../src/bsp';
import { runInSlices } from '../../src/bsp/steps';
import { box, controlPoints, extentOf, sampleMap, STONE, tinyMap, visibilityLump } from './support';

const withLump = (lump: LumpName, bytes: Buffer) => tinyMap((out) => out.setBytes(lump, bytes));

function sampleWith(value: number, at: (file: Buffer) => number): Buffer {
  const file = sampleMap();
  file.writeInt32LE(value, at(file));
  return file;
}
const inLump = (lump: LumpName, offset: number) => (file: Buffer) => extentOf(file, lump).offset + offset;
const lengthOf = (lump: LumpName) => () => 12 + 8 * Format.lumpNames.indexOf(lump);

test('a map is known by the SHA-256 of its file, and keeps no view of it', () => {
  const file = sampleMap();
  const hash = createHash('sha256').update(file).digest();
  const map = parseMap(file);
  file.fill(0);
  expect(map.hash).toEqual(hash);
  expect(map.entities).toEqual([{ classname: 'worldspawn' }]);
  expect(map.collision.pointContents([0, 0, -1])).toBe(1);
});

test('entities may hold braces, comments, capitals and repeated keys', () => {
  const text = '// by {me}\r\n{ "Message" "} // {" "message" "second" "empty" "" }\n{\n"model" "*1"\n}\0{ "a" "b" }';
  expect(parseMap(withLump('entities', Buffer.from(text))).entities).toEqual([
    { message: '} // {', empty: '' },
    { model: '*1' },
  ]);
});

describe('visibility', () => {
  const east: Vec3 = [50, 0, 0];
  const west: Vec3 = [-50, 0, 0];
  const { visibility } = parseMap(withLump('visibility', visibilityLump([0b11111_011, 0b010, 0b100])));

  test('a point on a plane belongs to its front', () => {
    expect([east, [0, 0, 0] as const, west].map((point) => visibility.clusterAt(point))).toEqual([0, 0, 1]);
    expect([visibility.areaCount, visibility.areaAt(west)]).toEqual([2, 1]);
  });

  test('rows are symmetric, and hold no bit beyond the last cluster', () => {
    expect([0, 1, 2].map((cluster) => [...visibility.row(cluster)])).toEqual([[0b011], [0b011], [0b100]]);
    expect([visibility.sees(1, 0), visibility.sees(0, 2)]).toEqual([true, false]);
  });

  test("seesBox goes by the eye's own row, and by any cluster that the box touches", () => {
    expect(visibility.seesBox(east, [-40, 0, 0], [-10, 1, 1])).toBe(true);
    expect(visibility.seesBox(west, [0, 0, 0], [30, 1, 1])).toBe(false);
    expect(visibility.seesBox(west, [-1, 0, 0], [30, 1, 1])).toBe(true);
  });

  test('what is unknown is visible', () => {
    expect([visibility.sees(-1, 2), visibility.sees(2, 3), ...visibility.row(-1)]).toEqual([true, true, 0b111]);
    const bare = parseMap(tinyMap(() => {})).visibility;
    expect([bare.hasData, bare.clusterCount, bare.sees(0, 1), ...bare.row(0)]).toEqual([false, 2, true, 0b11]);
    expect(bare.seesBox(west, [10, 0, 0], [30, 1, 1])).toBe(true);
  });
});

test("Quake Live's version is read", () => {
  expect(parseMap(sampleWith(47, () => 4)).visibility.clusterCount).toBe(2);
});

const spike = [0, 1, 2].flatMap((y) => [0, 1, 2].map((x): Vec3 => [x, y, x === 1 ? 1e7 : 0]));

test.each<[string, () => Buffer, RegExp]>([
  ['an empty file', () => Buffer.alloc(0), /empty/],
  ['text', () => Buffer.from('hello, world'), /not a map/],
  ['a Quake II map', () => sampleWith(38, () => 4), /Quake II \(IBSP version 38\)/],
  ['a Half-Life map', () => sampleWith(30, () => 0), /Half-Life/],
  ['an unknown version', () => sampleWith(99, () => 4), /another game \(IBSP version 99\)/],
  ['half a header', () => sampleMap().subarray(0, 60), /within its header/],
  ['half a file', () => sampleMap().subarray(0, 700), /cut off/],
  ['half a record', () => sampleWith(35, lengthOf('nodes')), /nodes lump ends within a record/],
  ['no tree', () => sampleWith(0, lengthOf('nodes')), /no nodes/],
  ['no world', () => sampleWith(0, lengthOf('models')), /no models/],
  ['a loop of nodes', () => sampleWith(0, inLump('nodes', 4)), /do not form a tree/],
  ['a missing leaf', () => sampleWith(-9, inLump('nodes', 8)), /8 is outside its 2 leaves/],
  ['a missing plane', () => sampleWith(-1, inLump('brushSides', 0)), /-1 is outside its \d+ planes/],
  ['a missing shader', () => sampleWith(5, inLump('brushes', 8)), /5 is outside its 1 shaders/],
  ['a missing brush', () => sampleWith(5, inLump('leafBrushes', 0)), /5 is outside its 2 brushes/],
  ['a negative count', () => sampleWith(-4, inLump('leaves', 44)), /range of -4/],
  ['an open brush', () => sampleWith(5, inLump('brushes', 4)), /only 5 sides/],
  ['a plane that is not a number', () => sampleWith(0x7fc00000, inLump('planes', 12)), /plane is out of range/],
  ['an even patch', () => sampleWith(4, inLump('surfaces', 96)), /4 by 3 control points/],
  ['an endless curve', () => tinyMap((out) => out.patch(controlPoints(spike), 3, STONE)), /columns in a patch/],
  ['a cluster without a row', () => withLump('visibility', visibilityLump([1])), /cluster 1 has no visibility/],
  ['missing rows', () => withLump('visibility', visibilityLump([1, 2], 3)), /does not hold 3 rows/],
  [
    'too many clusters',
    () => withLump('visibility', visibilityLump([], 1e9)),
    new RegExp(`limit is ${MapLimit.clusters}`),
  ],
])('%s is refused', (_, file, message) => {
  expect(() => parseMap(file())).toThrow(MapError);
  expect(() => parseMap(file())).toThrow(message);
});

test('a plan has the faces that border open space, split by cluster', () => {
  const { floors, walls, leaves } = parseMap(
    tinyMap((out) => {
      out.brush(box([-64, -64, -16], [64, 64, 0]), STONE);
      out.brush(box([8, 8, -12], [16, 16, -8]), STONE);
    }),
  ).plan();
  const spans = floors.map(({ cluster, polygon }) => [
    cluster,
    ...[...new Set(polygon.map(([x]) => Math.round(x) + 0))].sort(),
  ]);
  expect(spans).toEqual([
    [0, 0, 64],
    [1, -64, 0],
  ]);
  expect([walls.length, leaves.length]).toEqual([6, 2]);
});

test('work in slices lets the event loop turn until it is done', async () => {
  let turns = 0;
  const turn = () => ++turns < 5 && setImmediate(turn);
  function* untilFiveTurns() {
    setImmediate(turn);
    while (turns < 5) yield;
    return 'done';
  }
  expect(await runInSlices(untilFiveTurns())).toBe('done');
});
