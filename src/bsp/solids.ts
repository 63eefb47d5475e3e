import { facetsOf, type Facet } from './facets';
import type { BspFile } from './file';
import { Format, type LumpRecord, type Members } from './format';
import { broken, checkCoordinates, checkLimit, MapLimit } from './limits';
import { BOX_FLOATS, copyPlane, distanceOf, Hulls, putBox, putPlane } from './packed';
import { MAX_GRID_SIDE, subdivide } from './patch-grid';
import type { Steps } from './steps';
import type { Vec3 } from '../common';
import { Contents, type Bounds } from './types';
import { boundsOf, grown } from './geometry';

const MAX_MODELS = 256;
const MAX_CONTROL_POINTS = 1024;
const COLLIDABLE = Object.values(Contents).reduce<number>((all, bit) => all | bit, 0);

export interface Brushes {
  readonly hulls: Hulls;
  readonly contents: Int32Array;
  /** One for each plane of the hulls. */
  readonly surfaceFlags: Int32Array;
}

export interface Patch {
  readonly facets: Hulls;
  readonly box: Float32Array;
  readonly contents: number;
  readonly surfaceFlags: number;
}

/** List n is `items` from `first[n]` up to `first[n + 1]`. An item i below 0 is patch ~i, any other a brush. */
export interface SolidLists {
  readonly first: Int32Array;
  readonly items: Int32Array;
}

/** All that can be collided with. */
export interface Solids {
  readonly brushes: Brushes;
  readonly patches: readonly Patch[];
  readonly byLeaf: SolidLists;
  readonly byModel: SolidLists;
  readonly modelBounds: readonly Bounds[];
}

interface Shaders {
  readonly contents: (shader: number) => number;
  readonly surfaceFlags: (shader: number) => number;
}

export function* readSolids(file: BspFile, planes: Float32Array): Steps<Solids> {
  const models = file.lump('models');
  if (models.count === 0) throw broken('it has no models');
  checkLimit(models.count, MAX_MODELS, 'models');
  const modelBounds: Bounds[] = [];
  yield* models.each(({ mins, maxs }) => modelBounds.push({ mins, maxs }));

  const shaders = yield* readShaders(file);
  const brushes = yield* readBrushes(file, planes, shaders);
  const { patches, patchOfSurface } = yield* readPatches(file, shaders);
  const byLeaf = yield* readLists(file, 'leaves', patchOfSurface);
  const byModel = yield* readLists(file, 'models', patchOfSurface);
  return { brushes, patches, byLeaf, byModel, modelBounds };
}

function* readShaders(file: BspFile): Steps<Shaders> {
  const lump = file.lump('shaders');
  const [contents, surfaceFlags] = [new Int32Array(lump.count), new Int32Array(lump.count)];
  yield* lump.each((shader, index) => {
    contents[index] = shader.contents;
    surfaceFlags[index] = shader.surfaceFlags;
  });
  return { contents: (i) => contents[lump.check(i)], surfaceFlags: (i) => surfaceFlags[lump.check(i)] };
}

function* readBrushes(file: BspFile, planes: Float32Array, shaders: Shaders): Steps<Brushes> {
  const [lump, sides, planeLump] = [file.lump('brushes'), file.lump('brushSides'), file.lump('planes')];
  let totalSides = 0;
  yield* lump.each(({ firstSide, sideCount }, brush) => {
    sides.check(firstSide, sideCount);
    if (sideCount < 6) throw broken(`brush ${brush} has only ${sideCount} sides`);
    checkLimit(sideCount, MapLimit.sidesPerBrush, 'sides on a brush');
    checkLimit((totalSides += sideCount), MapLimit.records, 'brush sides');
  });

  const hulls = new Hulls(lump.count, totalSides);
  const [contents, surfaceFlags] = [new Int32Array(lump.count), new Int32Array(totalSides)];
  for (let brush = 0; brush < lump.count; brush++) {
    const { firstSide, sideCount, shader } = lump.at(brush);
    const first = hulls.firstPlane[brush];
    hulls.firstPlane[brush + 1] = first + sideCount;
    contents[brush] = shaders.contents(shader);
    for (let i = 0; i < sideCount; i++) {
      const side = sides.at(firstSide + i);
      copyPlane(planes, planeLump.check(side.plane), hulls.planes, first + i);
      surfaceFlags[first + i] = shaders.surfaceFlags(side.shader);
    }
    for (let axis = 0; axis < 3; axis++) {
      hulls.boxes[brush * BOX_FLOATS + axis] = -distanceOf(hulls.planes, first + axis * 2);
      hulls.boxes[brush * BOX_FLOATS + axis + 3] = distanceOf(hulls.planes, first + axis * 2 + 1);
    }
    yield;
  }
  return { hulls, contents, surfaceFlags };
}

function* readPatches(
  file: BspFile,
  shaders: Shaders,
): Steps<{ patches: Patch[]; patchOfSurface: Map<number, number> }> {
  const surfaces = file.lump('surfaces');
  const patches: Patch[] = [];
  const patchOfSurface = new Map<number, number>();
  let cells = 0;
  for (let index = 0; index < surfaces.count; index++) {
    yield;
    const surface = surfaces.at(index);
    if (surface.type !== Format.SurfaceType.PATCH) continue;
    const contents = shaders.contents(surface.shader);
    if ((contents & COLLIDABLE) === 0) continue;

    const grid = yield* subdivide(yield* readControlPoints(file, surface));
    cells += Math.max(1, (grid.points.length - 1) * (grid.points[0].length - 1));
    checkLimit(cells, MapLimit.patchCells, 'cells in patches');
    const box = new Float32Array(BOX_FLOATS);
    putBox(box, 0, grown(boundsOf(grid.points.flat()), 1));
    const facets = yield* pack(yield* facetsOf(grid));
    patchOfSurface.set(index, patches.length);
    patches.push({ facets, box, contents, surfaceFlags: shaders.surfaceFlags(surface.shader) });
  }
  return { patches, patchOfSurface };
}

function* readControlPoints(file: BspFile, surface: LumpRecord<'surfaces'>): Steps<Vec3[][]> {
  const { firstVertex, patchWidth: width, patchHeight: height } = surface;
  const isSound = (side: number): boolean => side >= 3 && side <= MAX_GRID_SIDE && side % 2 === 1;
  if (!isSound(width) || !isSound(height) || width * height > MAX_CONTROL_POINTS) {
    throw broken(`a patch has ${width} by ${height} control points`);
  }
  const vertices = file.lump('vertices');
  const columns: Vec3[][] = [];
  for (let column = 0; column < width; column++) {
    columns.push(Array.from({ length: height }, (_, row) => vertices.at(firstVertex + row * width + column).position));
    checkCoordinates(columns[column].flat(), 'a vertex');
    yield;
  }
  return columns;
}

function* pack(facets: readonly Facet[]): Steps<Hulls> {
  const hulls = new Hulls(
    facets.length,
    facets.reduce((sum, facet) => sum + facet.planes.length, 0),
  );
  for (const [index, { planes, bounds }] of facets.entries()) {
    const first = hulls.firstPlane[index];
    hulls.firstPlane[index + 1] = first + planes.length;
    planes.forEach((plane, i) => putPlane(hulls.planes, first + i, plane));
    // The margin covers bevels that the pool has moved a little.
    putBox(hulls.boxes, index, grown(bounds, 2));
    yield;
  }
  return hulls;
}

/** Models name their brushes and surfaces directly; leaves do so through a lump of indices. */
function* readLists(file: BspFile, owner: 'leaves' | 'models', patchOfSurface: Map<number, number>): Steps<SolidLists> {
  const [brushes, surfaces] = [file.lump('brushes'), file.lump('surfaces')];
  const brushIndices = owner === 'leaves' ? file.lump('leafBrushes') : undefined;
  const surfaceIndices = owner === 'leaves' ? file.lump('leafSurfaces') : undefined;
  const lump = file.lump(owner);

  let named = 0;
  yield* lump.each((members: Members) => {
    (brushIndices ?? brushes).check(members.firstBrush, members.brushCount);
    (surfaceIndices ?? surfaces).check(members.firstSurface, members.surfaceCount);
    checkLimit((named += members.brushCount + members.surfaceCount), MapLimit.records, `members of ${owner}`);
  });

  const [first, items] = [new Int32Array(lump.count + 1), new Int32Array(named)];
  let used = 0;
  for (let index = 0; index < lump.count; index++) {
    const { firstBrush, brushCount, firstSurface, surfaceCount } = lump.at(index);
    for (let i = firstBrush; i < firstBrush + brushCount; i++) {
      items[used++] = brushes.check(brushIndices?.at(i) ?? i);
      if (i % 64 === 0) yield;
    }
    for (let i = firstSurface; i < firstSurface + surfaceCount; i++) {
      const patch = patchOfSurface.get(surfaces.check(surfaceIndices?.at(i) ?? i));
      if (patch !== undefined) items[used++] = ~patch;
      if (i % 64 === 0) yield;
    }
    first[index + 1] = used;
    yield;
  }
  return { first, items: items.slice(0, used) };
}
