import type { Visibility } from '../bsp';
import { CellBits, differingBits, type CellSet } from './cell-set';

/**
 * Grows a set around each of two cells that do not see each other. The sides take turns, `first` first, to add
 * their nearest cell that the other side cannot see. Nearest is by hops through the PVS, then by fewest PVS bits
 * that differ from the seed's, then by cell number. Both ends of a link run this, so it is part of the protocol.
 */
export function growSets(visibility: Visibility, first: number, second: number): [CellSet, CellSet] {
  const a = new Side(visibility, first);
  const b = new Side(visibility, second);
  a.take(first, b);
  b.take(second, a);
  while (a.takeNearest(b) && b.takeNearest(a));
  // One side has run out, so nothing more is closed to the other, and its order no longer matters.
  a.members.addAll(a.open.words);
  b.members.addAll(b.open.words);
  return [a.members, b.members];
}

/** Cells are ranked one ring of equal hop count at a time, by when most of the outer rings are closed. */
class Side {
  readonly members: CellBits;
  /** Cells that are in neither set, and that the other side cannot see. */
  readonly open: CellBits;

  private readonly unreached: CellBits;
  private ring: number[];
  /** The ring's open cells as `differing bits << 16 | cell`, nearest first. */
  private ranked = new Uint32Array(0);
  private next = 0;

  constructor(
    private readonly visibility: Visibility,
    private readonly seed: number,
  ) {
    this.members = new CellBits(visibility.clusterCount);
    this.open = CellBits.full(visibility.clusterCount);
    this.unreached = CellBits.full(visibility.clusterCount);
    this.unreached.delete(seed);
    this.ring = [seed];
  }

  take(cell: number, other: Side): void {
    this.members.add(cell);
    this.open.delete(cell);
    other.open.delete(cell);
    other.open.deleteAll(this.visibility.row(cell));
  }

  takeNearest(other: Side): boolean {
    for (;;) {
      while (this.next < this.ranked.length) {
        const cell = this.ranked[this.next++] & 0xffff;
        if (!this.open.has(cell)) continue;
        this.take(cell, other);
        return true;
      }
      if (this.open.size === 0) return false;
      this.widenRing();
      this.rankRing();
    }
  }

  private widenRing(): void {
    const seen = new CellBits(this.visibility.clusterCount);
    for (const cell of this.ring) seen.addAll(this.visibility.row(cell));
    this.ring = this.unreached.sharedWith(seen.words);
    // Parts of the map that only a teleporter leads to make up the last ring.
    if (this.ring.length === 0) this.ring = this.unreached.sharedWith(this.open.words);
    for (const cell of this.ring) this.unreached.delete(cell);
  }

  private rankRing(): void {
    const seedRow = this.visibility.row(this.seed);
    const keys = new Uint32Array(this.ring.length);
    let count = 0;
    for (const cell of this.ring) {
      if (this.open.has(cell)) keys[count++] = (differingBits(seedRow, this.visibility.row(cell)) << 16) | cell;
    }
    this.ranked = keys.subarray(0, count).sort();
    this.next = 0;
  }
}
