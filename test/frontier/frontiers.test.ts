import fc from 'fast-check';
import { Frontiers, type CellSet, type Frontier, type Visibility } from '../../src/frontier';
import { anyVisibility, cellsOf, corridor, visibilityOf } from './matrices';

const members = (visibility: Visibility, set: CellSet) => cellsOf(visibility).filter((cell) => set.has(cell));

describe("the nine cells of Steed and Zhu's slides", () => {
  //  A   B   C
  //  - + - + - +    Gaps are doors. Those to the middle row are offset,
  //  D   E | F      so that no line of sight crosses it.
  //  - + - +---+
  //  G   H   I
  const names = 'ABCDEFGHI';
  const sightLines = ['AB', 'AC', 'AD', 'BC', 'BE', 'BF', 'CF', 'DE', 'DG', 'DH', 'EG', 'EH', 'GH', 'GI', 'HI'];
  const visibility = visibilityOf(9, (a, b) => sightLines.includes(names[a] + names[b]));
  const between = (a: string, b: string) => {
    const frontier = new Frontiers(visibility).between(names.indexOf(a), names.indexOf(b));
    const spell = (set: CellSet) => [...names].filter((_, cell) => set.has(cell)).join('');
    return frontier && [spell(frontier.ours), spell(frontier.theirs)];
  };

  test('give the published sets from both ends', () => {
    expect(between('A', 'I')).toEqual(['ABCF', 'GHI']);
    expect(between('I', 'A')).toEqual(['GHI', 'ABCF']);
  });

  test('have no frontier between cells that see each other', () => {
    expect(between('A', 'C')).toBeUndefined();
    expect(between('E', 'E')).toBeUndefined();
  });
});

/** The construction as docs/maps.md states it, for maps of up to 256 cells, whose sketches are whole rows. */
function plainGreedy(visibility: Visibility, low: number, high: number): number[][] {
  const cells = cellsOf(visibility);
  const nearestFirst = (seed: number) => {
    const hops = cells.map((cell) => (cell === seed ? 0 : cells.length));
    for (let hop = 0; hops.includes(hop) && hop < cells.length; hop++) {
      const ring = cells.filter((cell) => hops[cell] === hop);
      const scouts = ring.filter((_, i) => i % Math.ceil(ring.length / 32) === 0);
      const seen = cells.filter((cell) => scouts.some((scout) => visibility.sees(scout, cell)));
      for (const cell of seen) hops[cell] = Math.min(hops[cell], hop + 1);
    }
    const differing = cells.map((a) => cells.filter((c) => visibility.sees(a, c) !== visibility.sees(seed, c)).length);
    return cells.toSorted((a, b) => hops[a] - hops[b] || differing[a] - differing[b] || a - b);
  };
  const orders = [nearestFirst(low), nearestFirst(high)];
  const sets = [[low], [high]];
  for (let side = 0, passes = 0; passes < 2; side = 1 - side) {
    const next = orders[side].find(
      (cell) => !sets[side].includes(cell) && !sets[1 - side].some((other) => visibility.sees(cell, other)),
    );
    if (next !== undefined) sets[side].push(next);
    passes = next === undefined ? passes + 1 : 0;
  }
  return sets.map((set) => set.toSorted((a, b) => a - b));
}

describe('on any PVS', () => {
  function forEveryFrontier(check: (visibility: Visibility, a: number, b: number, frontier: Frontier) => void) {
    const property = fc.property(anyVisibility, fc.nat(), fc.nat(), (visibility, i, j) => {
      const [a, b] = [i % visibility.clusterCount, j % visibility.clusterCount];
      const frontier = new Frontiers(visibility).between(a, b);
      expect(frontier === undefined).toBe(visibility.sees(a, b));
      if (frontier) check(visibility, a, b, frontier);
    });
    fc.assert(property, { seed: 2008, numRuns: 200 });
  }

  test('each set holds its own cell, and no cell of one sees any of the other', () => {
    forEveryFrontier((visibility, a, b, { ours, theirs }) => {
      expect([ours.has(a), theirs.has(b)]).toEqual([true, true]);
      const far = members(visibility, theirs);
      expect(members(visibility, ours).filter((cell) => far.some((c) => visibility.sees(cell, c)))).toEqual([]);
    });
  });

  test('both ends compute the same frontier', () => {
    forEveryFrontier((visibility, a, b, { ours, theirs }) => {
      const mirror = new Frontiers(visibility).between(b, a)!;
      expect(members(visibility, mirror.theirs)).toEqual(members(visibility, ours));
      expect(members(visibility, mirror.ours)).toEqual(members(visibility, theirs));
    });
  });

  test('the sets are those of the plain greedy rule', () => {
    forEveryFrontier((visibility, a, b, { ours, theirs }) => {
      const sets = a < b ? [ours, theirs] : [theirs, ours];
      const expected = plainGreedy(visibility, Math.min(a, b), Math.max(a, b));
      expect(sets.map((set) => members(visibility, set))).toEqual(expected);
      expect(sets.map((set) => set.size)).toEqual(expected.map((set) => set.length));
    });
  });
});

test('on a map large enough to be sampled, the sets are safe and no cell can be added to either', () => {
  const { floor, hypot } = Math;
  const side = 25;
  const apart = (a: number, b: number) => hypot((a % side) - (b % side), floor(a / side) - floor(b / side));
  const visibility = visibilityOf(side * side, (a, b) => apart(a, b) < 5);
  const { ours, theirs } = new Frontiers(visibility).between(130, 470)!;
  const hiddenFrom = (set: CellSet) => {
    const cells = members(visibility, set);
    return cellsOf(visibility).filter((cell) => !cells.some((other) => visibility.sees(cell, other)));
  };
  expect(members(visibility, ours)).toEqual(hiddenFrom(theirs));
  expect(members(visibility, theirs)).toEqual(hiddenFrom(ours));
  expect(Math.min(ours.size, theirs.size)).toBeGreaterThan(150);
});

test('unknown cells and maps without visibility data have no frontier', () => {
  const frontiers = new Frontiers(corridor(10));
  expect(frontiers.between(-1, 5)).toBeUndefined();
  expect(frontiers.between(0, 10)).toBeUndefined();
  expect(new Frontiers({ ...corridor(10), hasData: false }).between(0, 9)).toBeUndefined();
  expect([-1, 10, 0xffff].map((cell) => frontiers.between(0, 9)!.theirs.has(cell))).toEqual([false, false, false]);
});

test('the cache keeps what is in use and lets the rest go', () => {
  const frontiers = new Frontiers(visibilityOf(300, () => false));
  const [used, idle] = [frontiers.between(0, 2)!.ours, frontiers.between(0, 3)!.ours];
  for (let cell = 4; cell < 300; cell++) {
    frontiers.between(0, cell);
    expect(frontiers.between(2, 0)!.theirs).toBe(used);
  }
  expect(frontiers.between(0, 3)!.ours).not.toBe(idle);
});
