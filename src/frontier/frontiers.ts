import type { Visibility } from '../bsp';
import type { CellSet } from './cell-set';
import { growSets } from './greedy';
import { NO_CELL } from './note';

/** Two sets of cells, of which no cell in one sees any cell in the other. */
export interface Frontier {
  readonly ours: CellSet;
  readonly theirs: CellSet;
}

const CACHED_FRONTIERS = 256;

/** The frontiers of one map, built on demand. All of a sidecar's agreements share one. */
export class Frontiers {
  /** By pair of cells, the lower one first. The least recently used comes first. */
  private readonly cache = new Map<number, [CellSet, CellSet]>();

  constructor(private readonly visibility: Visibility) {}

  /** Whether the cell can be part of a frontier. Any other counts as seeing everything. */
  covers(cell: number): boolean {
    const { hasData, clusterCount } = this.visibility;
    return hasData && clusterCount <= NO_CELL && cell >= 0 && cell < clusterCount;
  }

  /** Undefined if the cells see each other. `between(b, a)` is the mirror of `between(a, b)`. */
  between(ours: number, theirs: number): Frontier | undefined {
    if (!this.covers(ours) || !this.covers(theirs)) return undefined;
    if (ours === theirs || this.visibility.sees(ours, theirs)) return undefined;
    const [low, high] = this.sets(Math.min(ours, theirs), Math.max(ours, theirs));
    return ours < theirs ? { ours: low, theirs: high } : { ours: high, theirs: low };
  }

  private sets(low: number, high: number): [CellSet, CellSet] {
    const key = low * this.visibility.clusterCount + high;
    const sets = this.cache.get(key) ?? growSets(this.visibility, low, high);
    this.cache.delete(key);
    this.cache.set(key, sets);
    if (this.cache.size > CACHED_FRONTIERS) this.cache.delete(this.cache.keys().next().value!);
    return sets;
  }
}
