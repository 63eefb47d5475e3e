import type { Visibility } from '../bsp';
import { Frontiers } from '../frontier';
import { Random } from '../common';

export type CellPair = readonly [number, number];

export interface MapFigures {
  readonly clusters: number;
  /** Of all unordered pairs of different clusters, the share that see each other. */
  readonly visibleShare: number;
  /** The mean share of all clusters that lie in either set of a frontier. 0 if the map has no frontier. */
  readonly frontierShare: number;
}

const SAMPLED_FRONTIERS = 2000;

export function measureMap(visibility: Visibility): MapFigures {
  const clusters = visibility.clusterCount;
  const { count, sample } = hiddenPairs(visibility, SAMPLED_FRONTIERS);
  const frontiers = new Frontiers(visibility);
  let covered = 0;
  for (const [a, b] of sample) {
    const frontier = frontiers.between(a, b);
    if (frontier) covered += frontier.ours.size + frontier.theirs.size;
  }
  return {
    clusters,
    visibleShare: count === 0 ? 1 : 1 - count / ((clusters * (clusters - 1)) / 2),
    frontierShare: count === 0 ? 0 : covered / sample.length / clusters,
  };
}

/** Counts the pairs of cells that do not see each other, and draws an even, seeded sample of them. */
export function hiddenPairs(visibility: Visibility, sampleSize: number): { count: number; sample: CellPair[] } {
  const random = new Random('hidden pairs');
  const sample: CellPair[] = [];
  let count = 0;
  for (let a = 0; visibility.hasData && a < visibility.clusterCount; a++) {
    for (let b = a + 1; b < visibility.clusterCount; b++) {
      if (visibility.sees(a, b)) continue;
      const slot = ++count <= sampleSize ? sample.length : random.int(count);
      if (slot < sampleSize) sample[slot] = [a, b];
    }
  }
  return { count, sample };
}
