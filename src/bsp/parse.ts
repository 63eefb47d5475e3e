import { createHash } from 'node:crypto';
import { MapCollision } from './collision';
import { parseEntities } from './entities';
import { BspFile } from './file';
import { checkCoordinates, checkLimit, MapLimit } from './limits';
import { PLANE_FLOATS, putPlane } from './packed';
import { planOf } from './plan';
import { readSolids, type Solids } from './solids';
import { runAtOnce, type Steps } from './steps';
import { readTree, type Tree } from './tree';
import type { Bounds, Collision, GameMap, MapEntity, MapVisibility, Plan } from './types';
import { readVisibility } from './visibility';

const HASH_STEP_BYTES = 32 * 1024;

/** Reads a whole map without a pause. A running match uses `loadMap`. */
export const parseMap = (bytes: Buffer): GameMap => runAtOnce(readMap(bytes));

export function* readMap(bytes: Buffer): Steps<GameMap> {
  const file = new BspFile(bytes);
  const entities = file.bytes('entities');
  checkLimit(entities.length, MapLimit.entityBytes, 'bytes of entities');
  const planes = yield* readPlanes(file);
  const tree = yield* readTree(file, planes);
  const visibility = yield* readVisibility(file.bytes('visibility'), tree);
  const solids = yield* readSolids(file, planes);
  return new ParsedMap(yield* sha256(bytes), visibility, tree, solids, entities.toString('latin1'));
}

class ParsedMap implements GameMap {
  readonly collision: Collision;
  readonly modelBounds: readonly Bounds[];
  private parsedEntities: MapEntity[] | undefined;

  constructor(
    readonly hash: Buffer,
    readonly visibility: MapVisibility,
    private readonly tree: Tree,
    private readonly solids: Solids,
    private readonly entityText: string,
  ) {
    this.collision = new MapCollision(tree, solids);
    this.modelBounds = solids.modelBounds;
  }

  get entities(): readonly MapEntity[] {
    return (this.parsedEntities ??= parseEntities(this.entityText));
  }

  plan(): Plan {
    return planOf(this.tree, this.solids, this.collision);
  }
}

function* readPlanes(file: BspFile): Steps<Float32Array> {
  const lump = file.lump('planes');
  const planes = new Float32Array(lump.count * PLANE_FLOATS);
  yield* lump.each((plane, index) => {
    checkCoordinates([...plane.normal, plane.distance], 'a plane');
    putPlane(planes, index, plane);
  });
  return planes;
}

function* sha256(bytes: Buffer): Steps<Buffer> {
  const hash = createHash('sha256');
  for (let at = 0; at < bytes.length; at += HASH_STEP_BYTES) {
    hash.update(bytes.subarray(at, at + HASH_STEP_BYTES));
    yield;
  }
  return hash.digest();
}
