import type { Vec3 } from '../common';
import { Format, type Bounds } from '../bsp';
import { boxOver, CEILING, DEPTH, edgeOf, TILES, tilesOf, TILE_SIZE, WIDTH, type Tile } from './layout';
import { Arena } from './places';
import { tileVisibility } from './pvs';
import { drawBox, drawTile, Materials, waterIn } from './scenery';
import { axisVector, BspWriter, withAxis, type Material } from './writer';

type Entity = Readonly<Record<string, string | number | Vec3>>;

const WORLD: Bounds = {
  mins: [edgeOf(0), edgeOf(0), -TILE_SIZE],
  maxs: [edgeOf(WIDTH), edgeOf(DEPTH), CEILING + TILE_SIZE],
};
const LIGHT_SPACING = 256;
/** Ambient colour, directed colour, and a direction: from straight above. */
const LIGHT_SAMPLE = Buffer.from([40, 40, 40, 40, 40, 40, 0, 0]);

/** Our own map, as the bytes of a .bsp. They are the same on every run, and recorded captures depend on that. */
export function buildArena(more: readonly Entity[] = []): Buffer {
  const out = new BspWriter();
  addSpace(out, WORLD, TILES);
  addModel(out, WORLD, 0, 0);
  out.setBytes('entities', entityLump([...fixtures(), ...machines(out), ...more]));
  out.setBytes('visibility', visibilityLump());
  out.setBytes('lightGrid', lightGridLump());
  return out.finish();
}

/** Halves a box along tile edges until it is all wall or one open tile. Returns it as a node's child. */
function addSpace(out: BspWriter, box: Bounds, tiles: readonly Tile[]): number {
  if (tiles.length === 0) return addSolid(out, box);
  const size = [0, 1].map((axis) => (box.maxs[axis] - box.mins[axis]) / TILE_SIZE);
  const axis = size[0] >= size[1] ? 0 : 1;
  if (size[axis] === 1) return addColumn(out, box, tiles[0]);

  const cut = box.mins[axis] + (size[axis] >> 1) * TILE_SIZE;
  const beyond = tiles.filter((tile) => edgeOf(axis === 0 ? tile.x : tile.y) >= cut);
  const before = tiles.filter((tile) => !beyond.includes(tile));
  return addNode(out, box, axis, cut, (front, back) => [addSpace(out, front, beyond), addSpace(out, back, before)]);
}

function addColumn(out: BspWriter, box: Bounds, tile: Tile): number {
  const addAboveFloor = (rest: Bounds): number =>
    addNode(out, rest, 2, CEILING, (roof, air) => [addSolid(out, roof), addAir(out, air, tile)]);
  return addNode(out, box, 2, tile.floor, (rest, ground) => [addAboveFloor(rest), addSolid(out, ground)]);
}

function addNode(
  out: BspWriter,
  box: Bounds,
  axis: number,
  cut: number,
  addChildren: (front: Bounds, back: Bounds) => [number, number],
): number {
  // The root must come first, so a node takes its place before its children are known.
  const plane = out.plane(axisVector(axis, 1), cut);
  const node = out.add('nodes', { ...box, plane, front: 0, back: 0 });
  const [front, back] = addChildren(
    { ...box, mins: withAxis(box.mins, axis, cut) },
    { ...box, maxs: withAxis(box.maxs, axis, cut) },
  );
  out.put('nodes', node, { ...box, plane, front, back });
  return node;
}

const addSolid = (out: BspWriter, box: Bounds): number => addLeaf(out, box, -1, [out.brush(box, Materials.wall)], []);

function addAir(out: BspWriter, box: Bounds, tile: Tile): number {
  const brushes = tile.kind === '~' ? [out.brush(waterIn(tile), Materials.water)] : [];
  return addLeaf(out, box, TILES.indexOf(tile), brushes, drawTile(out, tile));
}

function addLeaf(out: BspWriter, box: Bounds, cluster: number, brushes: number[], surfaces: number[]): number {
  const [firstBrush, firstSurface] = [out.count('leafBrushes'), out.count('leafSurfaces')];
  for (const brush of brushes) out.add('leafBrushes', brush);
  for (const surface of surfaces) out.add('leafSurfaces', surface);
  const members = { firstBrush, brushCount: brushes.length, firstSurface, surfaceCount: surfaces.length };
  return ~out.add('leaves', { ...box, ...members, cluster, area: cluster < 0 ? -1 : 0 });
}

/** A model of all the brushes and surfaces from these on. */
function addModel(out: BspWriter, box: Bounds, firstBrush: number, firstSurface: number): number {
  const [brushCount, surfaceCount] = [out.count('brushes') - firstBrush, out.count('surfaces') - firstSurface];
  return out.add('models', { ...box, firstBrush, brushCount, firstSurface, surfaceCount });
}

function fixtures(): Entity[] {
  return [
    { classname: 'worldspawn', message: 'q3mesh arena', gridsize: [LIGHT_SPACING, LIGHT_SPACING, LIGHT_SPACING] },
    ...Arena.spawns.map(({ origin, yaw }) => ({ classname: 'info_player_deathmatch', origin, angle: yaw })),
    { classname: 'info_player_intermission', origin: withAxis(Arena.rooms.hall, 2, 200) },
    { classname: 'weapon_rocketlauncher', origin: Arena.rocketLauncher },
    { classname: 'weapon_railgun', origin: Arena.railgun },
  ];
}

function machines(out: BspWriter): Entity[] {
  const model = (box: Bounds, material: Material): string => {
    const firstSurface = out.count('surfaces');
    if (material !== Materials.trigger) drawBox(out, box, material);
    return `*${addModel(out, box, out.brush(box, material), firstSurface)}`;
  };
  const [[lift], [pad], [teleporter], [ledge]] = ['L', 'J', 'T', '^'].map(tilesOf);
  const swing = ledge.floor / 2;
  const apex: Vec3 = [Arena.jumpPad[0] + 112, Arena.jumpPad[1], ledge.floor * 2];
  const exit = Arena.teleporterExit;
  return [
    // A pillar that sinks into the floor, so that nobody can get under it.
    {
      classname: 'func_bobbing',
      model: model(boxOver(lift, -swing - 8, swing, 2), Materials.metal),
      height: swing,
      speed: 4,
    },
    { classname: 'trigger_push', model: model(boxOver(pad, 0, 16, 64), Materials.trigger), target: 'apex' },
    { classname: 'target_position', targetname: 'apex', origin: apex },
    { classname: 'trigger_teleport', model: model(boxOver(teleporter, 0, 96, 64), Materials.trigger), target: 'exit' },
    { classname: 'misc_teleporter_dest', targetname: 'exit', origin: exit.origin, angle: exit.yaw },
  ];
}

function entityLump(entities: readonly Entity[]): Buffer {
  const lines = entities.flatMap((entity) => [
    '{',
    ...Object.entries(entity).map(([key, value]) => `"${key}" "${[value].flat().join(' ')}"`),
    '}',
  ]);
  return Buffer.from(`${lines.join('\n')}\n\0`);
}

function visibilityLump(): Buffer {
  const header = Format.visibilityHeader;
  const rowBytes = Math.ceil(TILES.length / 64) * 8;
  const lump = Buffer.alloc(header.span + TILES.length * rowBytes);
  header.encode({ clusterCount: TILES.length, rowBytes }, lump);
  for (const [from, visible] of tileVisibility()) {
    const row = header.span + TILES.indexOf(from) * rowBytes;
    for (const to of [...visible].map((tile) => TILES.indexOf(tile))) lump[row + (to >> 3)] |= 1 << (to & 7);
  }
  return lump;
}

/** Even light for players and items: one sample at each multiple of the spacing within the world. */
function lightGridLump(): Buffer {
  const samples = WORLD.mins
    .map((min, axis) => Math.floor(WORLD.maxs[axis] / LIGHT_SPACING) - Math.ceil(min / LIGHT_SPACING) + 1)
    .reduce((product, count) => product * count);
  return Buffer.alloc(samples * LIGHT_SAMPLE.length, LIGHT_SAMPLE);
}
