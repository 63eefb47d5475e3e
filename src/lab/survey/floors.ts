import type { Face, Plan, Vec3, Visibility } from '../../bsp';
import { Frontiers, type CellSet } from '../../frontier';
import { hiddenPairs, type CellPair } from './figures';

const CANDIDATE_CELLS = 32;
const CANDIDATE_FLOORS = 500;

export function centreOf(points: readonly Vec3[]): Vec3 {
  const mean = (axis: number): number => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
  return [mean(0), mean(1), mean(2)];
}

/** Where to mark a cell: on its largest floor, or failing that in its first leaf. */
export function placeOf(plan: Plan, cell: number): Vec3 | undefined {
  const floor = largestFirst(plan.floors.filter(({ cluster }) => cluster === cell)).at(0);
  const leaf = plan.leaves.find(({ cluster }) => cluster === cell);
  return floor ? centreOf(floor.polygon) : leaf && centreOf([leaf.mins, leaf.maxs]);
}

/** A pair that draws well: roomy cells with no floor above them, whose two sets are both large. */
export function showcasePair(visibility: Visibility, plan: Plan): CellPair | undefined {
  const areas = new Float64Array(visibility.clusterCount);
  for (const floor of plan.floors) areas[floor.cluster] += areaOf(floor);
  const areaIn = (set: CellSet): number => areas.reduce((sum, area, cell) => (set.has(cell) ? sum + area : sum), 0);

  const frontiers = new Frontiers(visibility);
  const cells = roomyCells(plan);
  let best: { pair: CellPair; score: number } | undefined;
  for (const [index, b] of cells.entries()) {
    for (const a of cells.slice(0, index)) {
      const frontier = frontiers.between(a, b);
      const score = frontier ? areaIn(frontier.ours) * areaIn(frontier.theirs) : -1;
      if (score > (best?.score ?? -1)) best = { pair: [a, b], score };
    }
  }
  return best?.pair ?? hiddenPairs(visibility, 1).sample.at(0);
}

function roomyCells({ floors }: Plan): number[] {
  const isOpen = new Map<number, boolean>();
  for (const floor of largestFirst(floors).slice(0, CANDIDATE_FLOORS)) {
    if (isOpen.has(floor.cluster)) continue;
    const centre = centreOf(floor.polygon);
    isOpen.set(floor.cluster, !floors.some((other) => other !== floor && covers(other, centre)));
  }
  return [...isOpen.keys()].filter((cell) => isOpen.get(cell)).slice(0, CANDIDATE_CELLS);
}

function covers({ polygon }: Face, point: Vec3): boolean {
  if (polygon.every((corner) => corner[2] <= point[2] + 1)) return false;
  const turns = polygon.map((corner, i) => turn(point, corner, polygon[(i + 1) % polygon.length]));
  return turns.every((value) => value > 0) || turns.every((value) => value < 0);
}

function largestFirst(floors: readonly Face[]): Face[] {
  const sized = floors.map((floor) => ({ floor, area: areaOf(floor) }));
  return sized.sort((a, b) => b.area - a.area).map(({ floor }) => floor);
}

/** As seen from above. */
function areaOf({ polygon }: Face): number {
  const doubled = polygon.reduce((sum, corner, i) => sum + turn(polygon[0], corner, polygon.at(i - 1)!), 0);
  return Math.abs(doubled) / 2;
}

function turn(from: Vec3, a: Vec3, b: Vec3): number {
  return (a[0] - from[0]) * (b[1] - from[1]) - (a[1] - from[1]) * (b[0] - from[0]);
}
