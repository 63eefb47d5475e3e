// The coder of the `connect` packet: a big-endian u16 length, then bits from the low end of each byte. Both ends grow
// the same tree as they go. A byte that has no leaf yet is sent as the escape leaf's code and its 8 bits, highest first.

import { Limit } from './constants';
import { ProtocolError } from './protocol-error';

interface TreeNode {
  weight: number;
  /** Position in the ranking. */
  rank: number;
  parent?: TreeNode;
  children?: [TreeNode, TreeNode];
  byte?: number;
}

class Tree {
  readonly escape: TreeNode = { weight: 0, rank: -1 };
  readonly leaves = new Map<number, TreeNode>();
  root = this.escape;
  /** Every node but the escape leaf, heaviest first. */
  private readonly ranking: TreeNode[] = [];

  count(byte: number): void {
    const known = this.leaves.get(byte);
    if (known) return this.bump(known);

    const { escape, ranking } = this;
    const leaf: TreeNode = { weight: 1, rank: ranking.length + 1, byte };
    const branch: TreeNode = { weight: 1, rank: ranking.length, children: [escape, leaf] };
    this.attach(branch, escape.parent, sideOf(escape));
    escape.parent = leaf.parent = branch;
    ranking.push(branch, leaf);
    this.leaves.set(byte, leaf);
    if (branch.parent) this.bump(branch.parent);
  }

  private bump(node: TreeNode): void {
    let leader = node;
    while (leader.rank > 0 && this.ranking[leader.rank - 1].weight === node.weight) {
      leader = this.ranking[leader.rank - 1];
    }
    if (leader !== node && leader !== node.parent) this.swapPlaces(node, leader);
    this.swapRanks(node, leader);
    node.weight++;
    if (!node.parent) return;
    this.bump(node.parent);
    if (node.parent.rank === node.rank + 1) this.swapRanks(node, node.parent);
  }

  private swapRanks(a: TreeNode, b: TreeNode): void {
    [a.rank, b.rank] = [b.rank, a.rank];
    this.ranking[a.rank] = a;
    this.ranking[b.rank] = b;
  }

  private swapPlaces(a: TreeNode, b: TreeNode): void {
    const [parent, side] = [a.parent, sideOf(a)];
    this.attach(a, b.parent, sideOf(b));
    this.attach(b, parent, side);
  }

  private attach(node: TreeNode, parent: TreeNode | undefined, side: number): void {
    node.parent = parent;
    if (parent?.children) parent.children[side] = node;
    else this.root = node;
  }
}

function sideOf(node: TreeNode): number {
  return node.parent?.children?.[1] === node ? 1 : 0;
}

function codeOf(node: TreeNode): number[] {
  return node.parent ? [...codeOf(node.parent), sideOf(node)] : [];
}

export function compress(plain: Uint8Array): Buffer {
  const tree = new Tree();
  const bits: number[] = [];
  for (const byte of plain) {
    const leaf = tree.leaves.get(byte);
    bits.push(...codeOf(leaf ?? tree.escape));
    if (!leaf) for (let shift = 7; shift >= 0; shift--) bits.push((byte >> shift) & 1);
    tree.count(byte);
  }
  const packed = Buffer.alloc(2 + (bits.length >> 3) + 1);
  packed.writeUInt16BE(plain.length);
  bits.forEach((bit, at) => (packed[2 + (at >> 3)] |= bit << (at & 7)));
  return packed;
}

export function decompress(packed: Buffer): Buffer {
  if (packed.length < 2 || packed.readUInt16BE() > Limit.messageBytes) throw new ProtocolError('bad compressed length');
  const plain = Buffer.alloc(packed.readUInt16BE());
  let at = 16;
  const nextBit = (): number => {
    if (at >= packed.length * 8) throw new ProtocolError('compressed text ends too early');
    return (packed[at >> 3] >> (at++ & 7)) & 1;
  };

  const tree = new Tree();
  for (let i = 0; i < plain.length; i++) {
    let node = tree.root;
    while (node.children) node = node.children[nextBit()];
    if (node.byte !== undefined) plain[i] = node.byte;
    else for (let bit = 0; bit < 8; bit++) plain[i] = (plain[i] << 1) | nextBit();
    tree.count(plain[i]);
  }
  return plain;
}
