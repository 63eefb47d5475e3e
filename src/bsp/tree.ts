import type { BspFile } from './file';
import { broken, checkLimit, MapLimit } from './limits';
import { along, BOX_FLOATS, copyPlane, distanceOf, PLANE_FLOATS, putBox } from './packed';
import type { Steps } from './steps';
import type { Vec3 } from '../common';

const f = Math.fround;

/** The BSP tree. Node 0 is the root, and a child c below 0 is leaf ~c. */
export class Tree {
  /** One for each node. */
  readonly planes: Float32Array;
  /** Front, then back, for each node. */
  readonly children: Int32Array;
  readonly leafClusters: Int32Array;
  readonly leafAreas: Int32Array;
  readonly leafBoxes: Float32Array;

  constructor(nodeCount: number, leafCount: number) {
    this.planes = new Float32Array(nodeCount * PLANE_FLOATS);
    this.children = new Int32Array(nodeCount * 2);
    this.leafClusters = new Int32Array(leafCount);
    this.leafAreas = new Int32Array(leafCount);
    this.leafBoxes = new Float32Array(leafCount * BOX_FLOATS);
  }

  leafAt(point: Vec3): number {
    const [x, y, z] = [f(point[0]), f(point[1]), f(point[2])];
    let node = 0;
    while (node >= 0) {
      const behind = along(this.planes, node, x, y, z) < distanceOf(this.planes, node);
      node = this.children[node * 2 + (behind ? 1 : 0)];
    }
    return ~node;
  }

  /**
   * Visits the leaves that a packed box touches until `visit` returns true, and says whether it did. Leaves come in the
   * order in which something moving along `heading` would meet them.
   */
  someLeaf(box: Float32Array, heading: Float32Array, visit: (leaf: number) => boolean, node = 0): boolean {
    const { planes, children } = this;
    while (node >= 0) {
      const at = node * PLANE_FLOATS;
      let lowest = 0;
      let highest = 0;
      let approach = 0;
      for (let axis = 0; axis < 3; axis++) {
        const n = planes[at + axis];
        lowest += n * box[n < 0 ? axis + 3 : axis];
        highest += n * box[n < 0 ? axis : axis + 3];
        approach += n * heading[axis];
      }
      if (lowest >= planes[at + 3]) {
        node = children[node * 2];
      } else if (highest <= planes[at + 3]) {
        node = children[node * 2 + 1];
      } else {
        const nearSide = approach > 0 ? 1 : 0;
        if (this.someLeaf(box, heading, visit, children[node * 2 + nearSide])) return true;
        node = children[node * 2 + 1 - nearSide];
      }
    }
    return visit(~node);
  }
}

export function* readTree(file: BspFile, planes: Float32Array): Steps<Tree> {
  const [nodes, leaves, planeLump] = [file.lump('nodes'), file.lump('leaves'), file.lump('planes')];
  if (nodes.count === 0) throw broken('it has no nodes');
  const tree = new Tree(nodes.count, leaves.count);

  yield* nodes.each(({ plane, front, back }, node) => {
    copyPlane(planes, planeLump.check(plane), tree.planes, node);
    tree.children[node * 2] = front < 0 ? ~leaves.check(~front) : nodes.check(front);
    tree.children[node * 2 + 1] = back < 0 ? ~leaves.check(~back) : nodes.check(back);
  });
  yield* leaves.each((leaf, index) => {
    tree.leafClusters[index] = Math.max(leaf.cluster, -1);
    tree.leafAreas[index] = Math.max(leaf.area, -1);
    putBox(tree.leafBoxes, index, leaf);
  });
  yield* checkShape(tree.children);
  return tree;
}

/** A loop would never let a walk end, and shared branches could make it take exponential time. */
function* checkShape(children: Int32Array): Steps<void> {
  const depths = new Uint16Array(children.length / 2);
  depths[0] = 1;
  const pending = [0];
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    checkLimit(depths[node], MapLimit.treeDepth, 'levels of nodes');
    for (const child of [children[node * 2], children[node * 2 + 1]]) {
      if (child < 0) continue;
      if (depths[child] !== 0) throw broken('its nodes do not form a tree');
      depths[child] = depths[node] + 1;
      pending.push(child);
    }
    yield;
  }
}
