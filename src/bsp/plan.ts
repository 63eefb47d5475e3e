import { boxAt, planeAt } from './packed';
import { hugeSquare, keepBehind } from './polygon';
import type { Solids } from './solids';
import type { Tree } from './tree';
import type { Vec3 } from '../common';
import { Contents, Surface, type Collision, type Face, type Plan } from './types';
import { add, scale } from './float32';
import { reversed, type Plane } from './geometry';

/** The least upward part of a normal on which a player can stand. */
const WALKABLE = 0.7;
/** A face is lifted off its solid by this much to find the open space that it borders. */
const LIFT = 1;

export function planOf(tree: Tree, solids: Solids, collision: Collision): Plan {
  const floors: Face[] = [];
  const walls: Face[] = [];
  for (const { normal, polygon } of worldFaces(solids)) {
    if (normal[2] <= -WALKABLE) continue;
    for (const [leaf, piece] of piecesByLeaf(tree, moved(polygon, normal, LIFT), 0)) {
      const cluster = tree.leafClusters[leaf];
      if (cluster < 0 || collision.pointContents(centreOf(piece)) & Contents.SOLID) continue;
      (normal[2] >= WALKABLE ? floors : walls).push({ cluster, normal, polygon: moved(piece, normal, -LIFT) });
    }
  }
  const leaves = Array.from(tree.leafClusters, (cluster, leaf) => ({ cluster, ...boxAt(tree.leafBoxes, leaf) }));
  return { leaves: leaves.filter((leaf) => leaf.cluster >= 0), floors, walls };
}

function* worldFaces({ brushes, patches, byLeaf }: Solids): Generator<Omit<Face, 'cluster'>> {
  for (const item of new Set(byLeaf.items)) {
    if (item >= 0 && brushes.contents[item] & Contents.SOLID) {
      const sides = brushes.hulls.planesOf(item);
      for (const [index, side] of sides.entries()) {
        const isSky = brushes.surfaceFlags[brushes.hulls.firstPlane[item] + index] & Surface.SKY;
        if (!isSky) yield faceOf(side, sides.toSpliced(index, 1));
      }
    } else if (item < 0 && patches[~item].contents & Contents.SOLID) {
      const { facets } = patches[~item];
      for (let facet = 0; facet < facets.count; facet++) {
        const planes = facets.planesOf(facet);
        yield faceOf(planes[0], planes.slice(1, -1));
      }
    }
  }
}

const faceOf = (plane: Plane, borders: readonly Plane[]): Omit<Face, 'cluster'> => ({
  normal: plane.normal,
  polygon: borders.reduce(keepBehind, hugeSquare(plane)),
});

function* piecesByLeaf(tree: Tree, polygon: readonly Vec3[], node: number): Generator<[number, readonly Vec3[]]> {
  if (polygon.length < 3) return;
  if (node < 0) {
    yield [~node, polygon];
    return;
  }
  const plane = planeAt(tree.planes, node);
  const back = keepBehind(polygon, plane);
  yield* piecesByLeaf(
    tree,
    back.length === 0 ? polygon : keepBehind(polygon, reversed(plane)),
    tree.children[node * 2],
  );
  yield* piecesByLeaf(tree, back, tree.children[node * 2 + 1]);
}

const moved = (polygon: readonly Vec3[], direction: Vec3, by: number): Vec3[] =>
  polygon.map((point) => add(point, scale(direction, by)));

const centreOf = (polygon: readonly Vec3[]): Vec3 => scale(polygon.reduce(add), 1 / polygon.length);
