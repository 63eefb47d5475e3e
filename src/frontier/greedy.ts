import { CellBits, type CellSet } from './cell-set';
import type { PackedPvs } from './packed-pvs';

/** The next ring is what this many evenly spaced cells of a ring see. */
const SCOUTS_PER_RING = 32;

/**
 * Grows a set around each of two cells that do not see each other. The sides take turns, `first` first, to add
 * their nearest cell that the other side cannot see. Nearest is by hops through the PVS, then by the most similar
 * view, then by cell number. Both ends of a link run this, so any change to the result is a new protocol version.
 *
 * Hops and similarity are estimated from samples. That affects the order alone, never safety: it is several times
 * faster on large maps, for under 0.1% more messages.
 */
export function growSets(pvs: PackedPvs, first: number, second: number): [CellSet, CellSet] {
  const a = new Side(pvs, first);
  const b = new Side(pvs, second);
  a.take(first, b);
  b.take(second, a);
  while (a.takeNearest(b) && b.takeNearest(a));
  // One side has run out, so nothing more is closed to the other, and its order no longer matters.
  a.members.addAll(a.open);
  b.members.addAll(b.open);
  return [a.members, b.members];
}

/** Cells are ranked one ring of equal hop count at a time, by when most of the outer rings are closed. */
class Side {
  readonly members: CellBits;
  /** Cells that are in neither set, and that the other side cannot see. */
  readonly open: CellBits;

  private readonly unreached: CellBits;
  private ring: number[];
  /** The ring's open cells as `difference << 16 | cell`, nearest first. */
  private ranked = new Uint32Array(0);
  private next = 0;

  constructor(
    private readonly pvs: PackedPvs,
    private readonly seed: number,
  ) {
    this.members = new CellBits(pvs.cellCount);
    this.open = CellBits.full(pvs.cellCount);
    this.unreached = CellBits.full(pvs.cellCount);
    this.unreached.delete(seed);
    this.ring = [seed];
  }

  take(cell: number, other: Side): void {
    this.members.add(cell);
    this.open.delete(cell);
    other.open.delete(cell);
    this.pvs.deleteSeen(cell, other.open);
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
    const seen = new CellBits(this.pvs.cellCount);
    const stride = Math.ceil(this.ring.length / SCOUTS_PER_RING);
    for (let i = 0; i < this.ring.length; i += stride) this.pvs.addSeen(this.ring[i], seen);
    this.ring = this.unreached.extract(seen);
    // What no line of sight leads to, such as a room behind a teleporter, makes up the last ring.
    if (this.ring.length === 0) this.ring = this.unreached.extract(this.open);
  }

  private rankRing(): void {
    const keys = new Uint32Array(this.ring.length);
    let count = 0;
    for (const cell of this.ring) {
      if (this.open.has(cell)) keys[count++] = (this.pvs.difference(this.seed, cell) << 16) | cell;
    }
    this.ranked = keys.subarray(0, count).sort();
    this.next = 0;
  }
}
