import { Format } from './format';
import { broken, checkLimit, MapLimit } from './limits';
import { BOX_FLOATS, putBox } from './packed';
import type { Steps } from './steps';
import type { Tree } from './tree';
import type { Vec3 } from '../common';
import type { MapVisibility } from './types';

const STANDING_STILL = new Float32Array(3);

/** A square matrix of bits. */
class BitMatrix {
  private readonly rowWords: number;
  private readonly words: Uint32Array;

  constructor(readonly size: number) {
    this.rowWords = Math.ceil(size / 32);
    this.words = new Uint32Array(size * this.rowWords);
  }

  has(row: number, column: number): boolean {
    return (this.words[row * this.rowWords + (column >> 5)] & (1 << column)) !== 0;
  }

  set(row: number, column: number): void {
    this.words[row * this.rowWords + (column >> 5)] |= 1 << column;
  }

  row(row: number): Uint32Array {
    return this.words.subarray(row * this.rowWords, (row + 1) * this.rowWords);
  }
}

/** Compilers leave some pairs visible one way only. The server goes by those rows; frontiers need both ways. */
interface Pvs {
  readonly stored: BitMatrix;
  readonly symmetric: BitMatrix;
}

class TreeVisibility implements MapVisibility {
  readonly hasData: boolean;
  private readonly everything: Uint32Array;
  private readonly box = new Float32Array(BOX_FLOATS);

  constructor(
    private readonly tree: Tree,
    private readonly pvs: Pvs | undefined,
    readonly clusterCount: number,
    readonly areaCount: number,
  ) {
    this.hasData = pvs !== undefined;
    this.everything = new Uint32Array(Math.ceil(clusterCount / 32)).fill(~0);
    if (clusterCount % 32 !== 0) this.everything[clusterCount >> 5] = 2 ** (clusterCount % 32) - 1;
  }

  clusterAt(point: Vec3): number {
    return this.tree.leafClusters[this.tree.leafAt(point)];
  }

  areaAt(point: Vec3): number {
    return this.tree.leafAreas[this.tree.leafAt(point)];
  }

  sees(a: number, b: number): boolean {
    return !this.pvs || !this.knows(a) || !this.knows(b) || this.pvs.symmetric.has(a, b);
  }

  row(cluster: number): Uint32Array {
    return this.pvs && this.knows(cluster) ? this.pvs.symmetric.row(cluster) : this.everything;
  }

  seesBox(eye: Vec3, mins: Vec3, maxs: Vec3): boolean {
    const from = this.clusterAt(eye);
    if (from < 0) return false;
    putBox(this.box, 0, { mins, maxs });
    return this.tree.someLeaf(this.box, STANDING_STILL, (leaf) => {
      const to = this.tree.leafClusters[leaf];
      return to >= 0 && (this.pvs?.stored.has(from, to) ?? true);
    });
  }

  private knows(cluster: number): boolean {
    return cluster >= 0 && cluster < this.clusterCount;
  }
}

export function* readVisibility(lump: Buffer, tree: Tree): Steps<MapVisibility> {
  const clustersInLeaves = (yield* highest(tree.leafClusters)) + 1;
  const areaCount = (yield* highest(tree.leafAreas)) + 1;
  const pvs = lump.length > 0 ? yield* readPvs(lump) : undefined;
  const clusterCount = pvs?.stored.size ?? clustersInLeaves;
  checkLimit(clusterCount, MapLimit.clusters, 'clusters');
  if (clustersInLeaves > clusterCount) throw broken(`cluster ${clustersInLeaves - 1} has no visibility data`);
  return new TreeVisibility(tree, pvs, clusterCount, areaCount);
}

function* highest(values: Int32Array): Steps<number> {
  let result = -1;
  for (let i = 0; i < values.length; i++) {
    result = Math.max(result, values[i]);
    if (i % 1024 === 0) yield;
  }
  return result;
}

function* readPvs(lump: Buffer): Steps<Pvs> {
  const header = Format.visibilityHeader;
  if (lump.length < header.span) throw broken('the visibility lump ends within its header');
  const { clusterCount, rowBytes } = header.decode(lump);
  checkLimit(clusterCount, MapLimit.clusters, 'clusters');
  if (clusterCount < 0 || rowBytes * 8 < clusterCount || header.span + clusterCount * rowBytes > lump.length) {
    throw broken(`the visibility lump does not hold ${clusterCount} rows`);
  }

  const pvs = { stored: new BitMatrix(clusterCount), symmetric: new BitMatrix(clusterCount) };
  for (let from = 0; from < clusterCount; from++) {
    addRow(pvs, from, lump.subarray(header.span + from * rowBytes));
    yield;
  }
  return pvs;
}

function addRow({ stored, symmetric }: Pvs, from: number, bits: Buffer): void {
  symmetric.set(from, from);
  for (let to = 0; to < stored.size; to++) {
    if ((bits[to >> 3] & (1 << (to & 7))) === 0) continue;
    stored.set(from, to);
    symmetric.set(from, to);
    symmetric.set(to, from);
  }
}
