import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import type { Vec3 } from '../../src/common';
import { parseMap, type Visibility } from '../../src/bsp';
import { Frontiers } from '../../src/frontier';
import { Arena, buildArena } from '../../src/arena';
import { drawPlan, hiddenPairs, measureMap, MessageCounter, parseTrace, type TraceSample } from '../../src/survey';
import { corridor, visibilityOf } from '../frontier/matrices';

function countMessages(visibility: Visibility, samples: readonly TraceSample[]) {
  const counter = new MessageCounter(visibility);
  for (const sample of samples) counter.add(sample);
  return counter.counts;
}

function numbersIn(trace: Buffer): number[] {
  const numbers: number[] = [];
  parseTrace(trace, (sample) => numbers.push(...sample.flat()));
  return numbers;
}

describe('figures', () => {
  test('on four cells in a line', () => {
    // Three of six pairs see each other, and each frontier leaves out the one cell between its sets.
    expect(measureMap(corridor(4))).toEqual({ clusters: 4, visibleShare: 0.5, frontierShare: 0.75 });
  });

  test.each([
    ['one cell', corridor(1)],
    ['an open map', visibilityOf(5, () => true)],
    ['no visibility data', { ...corridor(5), hasData: false }],
  ])('%s has no frontier', (_, visibility) => {
    expect(measureMap(visibility)).toMatchObject({ visibleShare: 1, frontierShare: 0 });
  });

  test('the sample of hidden pairs is even and repeats', () => {
    const { count, sample } = hiddenPairs(corridor(100), 500);
    expect([count, sample.length]).toEqual([4950 - 99, 500]);
    expect(sample.filter(([a]) => a >= 50).length / 500).toBeCloseTo(0.25, 1);
    expect(hiddenPairs(corridor(100), 500).sample).toEqual(sample);
  });
});

describe('message counts', () => {
  const count = (...samples: number[][]) =>
    countMessages(
      corridor(20),
      samples.map((cells) => cells.map((cell): Vec3 => [cell, 0, 0])),
    );

  test('a hidden pair talks once for each frontier, and a visible pair always', () => {
    const { messages, missed } = count([0, 19], [9, 11], [10, 15], [11, 13], [13, 14], [13, 14]);
    expect([messages, missed]).toEqual([{ broadcast: 12, frontier: 8, ideal: 4 }, 0]);
  });

  test('every unordered pair counts', () => {
    expect(count([0, 1, 19], [0, 1, 19]).messages).toEqual({ broadcast: 12, frontier: 8, ideal: 4 });
  });

  test('an eye in solid keeps its last cell, and sees everything until it has one', () => {
    expect(count([-1, 19], [0, 19], [-1, 19], [-1, 19])).toEqual({
      messages: { broadcast: 8, frontier: 4, ideal: 2 },
      missed: 0,
      solidShare: 3 / 8,
    });
  });

  test('silence in sight is counted as missed', () => {
    const blind = corridor(20);
    const lying = { ...blind, sees: (a: number, b: number) => blind.sees(a, b) || a + b === 20 };
    const samples = [0, 1].map((cell): Vec3[] => [
      [cell, 0, 0],
      [19, 0, 0],
    ]);
    expect(countMessages(lying, samples).missed).toBe(1);
  });
});

describe('trace files', () => {
  const clean = '1 2 3 -4.5 5e1 .5\n7 8 9 10 11 12\n';

  test.each([
    ['plain', Buffer.from(clean)],
    ['CRLF', Buffer.from(clean.replaceAll('\n', '\r\n'))],
    ['CR', Buffer.from(clean.replaceAll('\n', '\r'))],
    ['tabs', Buffer.from(clean.replaceAll(' ', '\t'))],
    ['blank lines and padding', Buffer.from(`\n${clean.replaceAll('\n', ' \n\t\n  ')}`)],
    ['no last newline', Buffer.from(clean.trim())],
    ['BOM', Buffer.from(`\ufeff${clean}`)],
    ['UTF-16', Buffer.from(`\ufeff${clean.replaceAll(' ', '\t').replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['commas', Buffer.from(clean.replaceAll(' ', ','))],
    ['commas and spaces', Buffer.from(clean.replaceAll(' ', ', '))],
    ['quoted cells', Buffer.from(clean.replace(/\S+/g, '"$&"').replaceAll(' ', ','))],
    ['decimal commas', Buffer.from(`sep=;\n${clean.replaceAll(' ', ';').replaceAll('.', ',')}`)],
    ['empty rows and columns', Buffer.from(`,,,\n${clean.replaceAll(' ', ',').replace(/.+/g, ',$&,,')}`)],
    ['a column between players', Buffer.from('1,2,3,,-4.5,50,0.5\n7,8,9,,10,11,12')],
    ['titles', Buffer.from(`"Caf\xe9; round 2"\n\nx1,y1,z1,x2,y2,z2\n${clean.replaceAll(' ', ',')}`, 'latin1')],
    ['gzip', gzipSync(`\ufeff${clean}`)],
  ])('%s', (_, bytes) => {
    expect(numbersIn(bytes)).toEqual([1, 2, 3, -4.5, 50, 0.5, 7, 8, 9, 10, 11, 12]);
  });

  test.each([
    ['\n \n', 'no samples'],
    ['1 2 3\r\n\r\n1 2\r\n', 'line 3 has 2 numbers'],
    ['1 2 3 4 5 6\n1 2 3\n', 'line 2 has 1 player, but the lines before it have 2'],
    ['1 2 3\n1,5 2 3\n', 'line 2 has "1,5"'],
    ['1,,3,4\n', 'line 1 has an empty cell'],
    ['1;2;3\n1,234;2;3\n', 'line 2 has "1,234", which may be thousands or a fraction: write numbers like'],
    ['1.234;2,5;3\n', 'line 1 has "1.234", which may be'],
    ['x,z,y\n1,2,3\n', 'line 1 has the column "z" where y belongs'],
    ['x 2 3\n1 2 3\n', 'line 1 has "x"'],
    ['word\n'.repeat(20), 'line 17 has "word"'],
    ['1,2,3\n"4,5,6\n', 'line 2 has a quotation mark'],
    [','.repeat(100_000), 'line 1 has more than 65536 bytes'],
    ['0x10 2 3', 'line 1 has "0x10"'],
    ['1 2 1e999', 'line 1 has "1e999"'],
    ['1 2 \x1b[2J', 'line 1 has "?[2J"'],
    ['1 2 3 '.repeat(65), 'limit of 64 players'],
    [Buffer.from(clean, 'utf16le'), 'not UTF-8 text'],
    [gzipSync(clean).subarray(0, 20), 'gzip data is damaged'],
    [Buffer.concat(Array(65).fill(gzipSync(Buffer.alloc(2 ** 20)))), 'limit of 64 MiB'],
  ])('refusal %#', (content, reason) => {
    expect(() => numbersIn(Buffer.from(content))).toThrow(reason);
  });

  test('a damaged file gives whole samples or a one-line reason', () => {
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 3 });
    const property = fc.property(fc.boolean(), edits, (zipped, changes) => {
      const bytes = zipped ? gzipSync(clean) : Buffer.from(clean);
      for (const [at, value] of changes) bytes[at % bytes.length] = value;
      try {
        return numbersIn(bytes).every(Number.isFinite);
      } catch (error) {
        return /^(line \d+ has|its?) \P{C}+$/u.test((error as Error).message);
      }
    });
    fc.assert(property, { seed: 3, numRuns: 300 });
  });
});

describe('the plan', () => {
  const map = parseMap(buildArena());
  const [hall, far] = [Arena.rooms.hall, Arena.rooms.far].map((point) => map.visibility.clusterAt(point));
  const markers = (svg: string) => [...svg.matchAll(/<circle cx="(\d+)" cy="(\d+)"/g)].map(([, x, y]) => [+x, +y]);

  test('marks the chosen cells, north up, and gives the sizes of their sets', () => {
    const svg = drawPlan(map, 'arena', [hall, far]);
    const { ours, theirs } = new Frontiers(map.visibility).between(hall, far)!;
    expect(svg).toContain(`>${ours.size} cells, grown from cell ${hall}<`);
    expect(svg).toContain(`>${theirs.size} cells, grown from cell ${far}<`);
    const [a, b] = markers(svg);
    expect([b[0] > a[0], b[1] < a[1]]).toEqual([true, true]);
  });

  test("paints one floor for each of the arena's cells in the colour of its set", () => {
    const floors = { blue: 0, orange: 0, grey: 0 };
    const flat = { ...map.plan(), floors: [...new Map(map.plan().floors.map((f) => [f.cluster, f])).values()] };
    const { hash, visibility, collision, modelBounds } = map;
    const svg = drawPlan({ hash, visibility, collision, modelBounds, entities: [], plan: () => flat }, '', [hall, far]);
    for (const [, colour, data] of svg.matchAll(/<path fill="#(\w+)" [^>]* d="([^"]*)"/g)) {
      const [red, , blue] = Buffer.from(colour, 'hex');
      floors[blue - red > 40 ? 'blue' : red - blue > 40 ? 'orange' : 'grey'] += data.split('z').length - 1;
    }
    const { ours, theirs } = new Frontiers(visibility).between(hall, far)!;
    expect(floors).toEqual({
      blue: ours.size,
      orange: theirs.size,
      grey: flat.floors.length - ours.size - theirs.size,
    });
  });

  test('picks a pair with a frontier by itself', () => {
    const svg = drawPlan(map, 'arena');
    expect(markers(svg)).toHaveLength(2);
    expect(svg).toContain('No blue cell sees an orange one');
  });

  test('says so when there is no frontier to draw', () => {
    expect(drawPlan(map, 'arena', [hall, hall])).toContain('see each other');
    const { hash, collision, modelBounds } = map;
    const visibility = { ...map.visibility, ...visibilityOf(3, () => true) };
    const plan = () => ({ leaves: [], floors: [], walls: [] });
    const svg = drawPlan({ hash, visibility, collision, modelBounds, entities: [], plan }, 'void');
    expect(svg).toContain('this map has no frontier');
    expect(svg).not.toMatch(/NaN|Infinity/);
  });

  test('keeps a name as text', () => {
    const svg = drawPlan(map, '<script>é&\x1b');
    expect(svg).toContain('<title>&#60;script&#62;é&#38;? from above</title>');
    expect(svg).not.toContain('<script');
  });
});
