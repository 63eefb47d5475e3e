import type { Vec3 } from '../common';
import { Contents, Surface, type Bounds } from '../bsp';
import { boxOver, CEILING, COMPASS, edgeOf, tileAt, TILE_SIZE, WATER_LEVEL, type Tile } from './layout';
import { axisVector, withAxis, type BspWriter, type Material, type Vertex } from './writer';

const solid = (texture: string): Material => ({ texture, contents: Contents.SOLID });

/** The textures are OpenArena's. */
export const Materials = {
  wall: solid('gothic_block/blocks15'),
  floor: solid('base_floor/concrete'),
  ceiling: solid('base_wall/concrete_dark'),
  metal: solid('base_floor/diamond2c'),
  water: { texture: 'liquids/clear_calm1', contents: Contents.WATER, surfaceFlags: Surface.NONSOLID },
  trigger: { texture: 'common/trigger', contents: Contents.TRIGGER, surfaceFlags: Surface.NODRAW },
} satisfies Record<string, Material>;

const FLOORS: Readonly<Record<string, Material>> = {
  '.': Materials.metal,
  s: Materials.metal,
  J: solid('sfx/diamond2cjumppad'),
  T: solid('gothic_floor/pent_metalbridge06'),
};

/** Of the middle control point. The surface rises a quarter as far. */
const MOUND_LIFT = 128;
/** By the axis that a surface faces along: there are no lightmaps to tell walls apart. */
const BRIGHTNESS = [44, 56, 64];

/** The drawn surfaces that can be seen from within a tile's own column. */
export function drawTile(out: BspWriter, tile: Tile): number[] {
  const space = boxOver(tile, tile.floor, CEILING);
  const surfaces = [
    drawSide(out, space, 2, -1, 'inside', FLOORS[tile.kind] ?? Materials.floor),
    drawSide(out, space, 2, 1, 'inside', Materials.ceiling),
  ];
  for (const [dx, dy] of COMPASS) {
    const top = tileAt(tile.x + dx, tile.y + dy)?.floor ?? CEILING;
    if (top <= tile.floor) continue;
    surfaces.push(drawSide(out, boxOver(tile, tile.floor, top), dx === 0 ? 1 : 0, dx + dy, 'inside', Materials.wall));
  }
  if (tile.kind === '~') surfaces.push(drawSide(out, waterIn(tile), 2, 1, 'outside', Materials.water));
  if (tile.kind === 'o') surfaces.push(drawMound(out, tile));
  return surfaces;
}

export const waterIn = (tile: Tile): Bounds => boxOver(tile, tile.floor, WATER_LEVEL);

export function drawBox(out: BspWriter, box: Bounds, material: Material): void {
  for (const axis of [0, 1, 2]) for (const end of [-1, 1]) drawSide(out, box, axis, end, 'outside', material);
}

/** The side of a box at the low (-1) or high (1) end of an axis. */
function drawSide(
  out: BspWriter,
  { mins, maxs }: Bounds,
  axis: number,
  end: number,
  seenFrom: 'inside' | 'outside',
  material: Material,
): number {
  const facing = seenFrom === 'outside' ? end : -end;
  const [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
  const low = withAxis(mins, axis, (end < 0 ? mins : maxs)[axis]);
  const high = withAxis(maxs, axis, low[axis]);
  const corners = [low, withAxis(low, v, high[v]), high, withAxis(low, u, high[u])];
  const clockwise = facing > 0 ? corners : corners.reverse();
  return out.quad(
    clockwise.map((corner) => vertexAt(corner, axis, facing)),
    material,
  );
}

function drawMound(out: BspWriter, { x, y, floor }: Tile): number {
  const points = [0, 0.5, 1].flatMap((dy) =>
    [0, 0.5, 1].map((dx): Vec3 => [edgeOf(x + dx), edgeOf(y + dy), dx === 0.5 && dy === 0.5 ? MOUND_LIFT : floor]),
  );
  return out.patch(
    points.map((point) => vertexAt(point, 2, 1)),
    3,
    Materials.metal,
  );
}

/** Textures repeat once for each tile, and stand upright on walls. */
function vertexAt(position: Vec3, axis: number, facing: number): Vertex {
  const across = [position[axis === 0 ? 1 : 0], -position[axis === 2 ? 1 : 2]];
  const level = BRIGHTNESS[axis];
  return {
    position,
    texture: across.map((units) => units / TILE_SIZE + 0.5),
    normal: axisVector(axis, facing),
    colour: [level, level, level, 255],
  };
}
