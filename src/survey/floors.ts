import type { Vec3 } from '../common';
import { Contents, type Face, type GameMap, type Plan } from '../bsp';
import { Frontiers, type CellSet } from '../frontier';
import { hiddenPairs, type CellPair } from './figures';
import { extent } from './top-view';

const CANDIDATE_CELLS = 32;
const CANDIDATE_FLOORS = 500;
const EYE_ABOVE_FLOOR = 50;
const HAUNT = /^(info_player_(deathmatch|start)|team_ctf_|item_|weapon_|ammo_|holdable_)/i;

/** The plan without roofs and rafters, which would hide the floors that people play on. */
export function playedPlan(map: GameMap): Plan {
  const { leaves, floors, walls } = map.plan();
  const haunts = hauntsOf(map);
  const ceiling = haunts.length > 0 ? extent(haunts, 2).high + EYE_ABOVE_FLOOR : Infinity;
  const isLow = ({ polygon }: Face): boolean => polygon.some((corner) => corner[2] < ceiling);
  const isFencedOff = ({ polygon }: Face): boolean => {
    const [x, y, z] = centreOf(polygon);
    return (map.collision.pointContents([x, y, z + EYE_ABOVE_FLOOR]) & Contents.PLAYERCLIP) !== 0;
  };
  return { leaves, floors: floors.filter((floor) => isLow(floor) && !isFencedOff(floor)), walls: walls.filter(isLow) };
}

/** Where players are sure to come: spawn points and items. */
function hauntsOf({ entities }: GameMap): Vec3[] {
  return entities
    .filter(({ classname = '' }) => HAUNT.test(classname))
    .map(({ origin = '' }): Vec3 => {
      const [x, y, z] = origin.trim().split(/\s+/).map(Number);
      return [x, y, z];
    })
    .filter((point) => point.every(Number.isFinite));
}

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

/** A pair that draws well: roomy cells that players visit, with no floor above them, whose two sets are both large. */
export function showcasePair(map: GameMap, plan: Plan): CellPair | undefined {
  const { visibility } = map;
  const areas = new Float64Array(visibility.clusterCount);
  for (const floor of plan.floors) areas[floor.cluster] += areaOf(floor);
  const areaIn = (set: CellSet): number => areas.reduce((sum, area, cell) => (set.has(cell) ? sum + area : sum), 0);

  const frontiers = new Frontiers(visibility);
  const haunted = new Set(hauntsOf(map).map((point) => visibility.clusterAt(point)));
  const cells = roomyCells(plan, haunted);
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

function roomyCells({ floors }: Plan, among: ReadonlySet<number>): number[] {
  const isOpen = new Map<number, boolean>();
  for (const floor of largestFirst(floors.filter(({ cluster }) => among.has(cluster))).slice(0, CANDIDATE_FLOORS)) {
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
