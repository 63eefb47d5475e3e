import type { Visibility } from '../bsp';
import type { CellSet } from './cell-set';
import { growSets } from './greedy';
import { NO_CELL } from './note';
import { PackedPvs } from './packed-pvs';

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
  /** Undefined if the map has no PVS, or more cells than a note can name. */
  private readonly pvs: PackedPvs | undefined;

  constructor(private readonly visibility: Visibility) {
    if (visibility.hasData && visibility.clusterCount <= NO_CELL) this.pvs = new PackedPvs(visibility);
  }

  /** Whether the cell can be part of a frontier. Any other counts as seeing everything. */
  covers(cell: number): boolean {
    return cell >= 0 && cell < (this.pvs?.cellCount ?? 0);
  }

  /** Undefined if the cells see each other. `between(b, a)` is the mirror of `between(a, b)`. */
  between(ours: number, theirs: number): Frontier | undefined {
    if (!this.pvs || !this.covers(ours) || !this.covers(theirs)) return undefined;
    if (ours === theirs || this.visibility.sees(ours, theirs)) return undefined;
    const [low, high] = this.sets(this.pvs, Math.min(ours, theirs), Math.max(ours, theirs));
    return ours < theirs ? { ours: low, theirs: high } : { ours: high, theirs: low };
  }

  private sets(pvs: PackedPvs, low: number, high: number): [CellSet, CellSet] {
    const key = low * pvs.cellCount + high;
    const sets = this.cache.get(key) ?? growSets(pvs, low, high);
    this.cache.delete(key);
    this.cache.set(key, sets);
    if (this.cache.size > CACHED_FRONTIERS) this.cache.delete(this.cache.keys().next().value!);
    return sets;
  }
}
