import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Vec3 } from '../../src/common';
import { Contents, Format, type Bounds, type LumpName } from '../../src/bsp';
import { BspWriter, type Material } from '../../src/arena/writer';

export const PLAYER: [Vec3, Vec3] = [
  [-15, -15, -24],
  [15, 15, 32],
];
export const POINT: [Vec3, Vec3] = [
  [0, 0, 0],
  [0, 0, 0],
];
export const STONE: Material = { texture: 'stone', contents: Contents.SOLID };

export const box = (mins: Vec3, maxs: Vec3): Bounds => ({ mins, maxs });

export const controlPoints = (points: readonly Vec3[]) =>
  points.map((position) => ({ position, texture: [0, 0], normal: [0, 0, 1] as const, colour: [0, 0, 0, 0] }));

/**
 * A map of two leaves, cluster 0 where x is at least 0 and cluster 1 elsewhere, that both hold all that `world` adds.
 * What `inline` adds becomes model 1.
 */
export function tinyMap(world: (out: BspWriter) => void, inline?: (out: BspWriter) => void): Buffer {
  const out = new BspWriter();
  const bounds = box([-1024, -1024, -1024], [1024, 1024, 1024]);
  out.add('nodes', { ...bounds, plane: out.plane([1, 0, 0], 0), front: ~0, back: ~1 });
  world(out);
  const [brushCount, surfaceCount] = [out.count('brushes'), out.count('surfaces')];
  for (let i = 0; i < brushCount; i++) out.add('leafBrushes', i);
  for (let i = 0; i < surfaceCount; i++) out.add('leafSurfaces', i);
  const members = { firstBrush: 0, brushCount, firstSurface: 0, surfaceCount };
  for (const cluster of [0, 1]) out.add('leaves', { ...bounds, ...members, cluster, area: cluster });
  out.add('models', { ...bounds, ...members });
  if (inline) {
    inline(out);
    out.add('models', {
      ...bounds,
      firstBrush: brushCount,
      brushCount: out.count('brushes') - brushCount,
      firstSurface: surfaceCount,
      surfaceCount: out.count('surfaces') - surfaceCount,
    });
  }
  return out.finish();
}

export function visibilityLump(rows: readonly number[], clusterCount = rows.length): Buffer {
  const header = Buffer.alloc(Format.visibilityHeader.span);
  Format.visibilityHeader.encode({ clusterCount, rowBytes: 1 }, header);
  return Buffer.concat([header, Buffer.from(rows)]);
}

export const extentOf = (file: Buffer, lump: LumpName) =>
  Format.header.decode(file).lumps[Format.lumpNames.indexOf(lump)];

/** A map with a little of everything that the reader looks at. */
export const sampleMap = (): Buffer =>
  tinyMap(
    (out) => {
      out.brush(box([-512, -512, -16], [512, 512, 0]), STONE);
      const dome = [0, 64, 128].flatMap((y) => [0, 64, 128].map((x): Vec3 => [x, y, x === 64 && y === 64 ? 128 : 0]));
      out.patch(controlPoints(dome), 3, STONE);
      out.setBytes('entities', Buffer.from('{\n"classname" "worldspawn"\n}\n\0'));
      out.setBytes('visibility', visibilityLump([0b11, 0b10]));
    },
    (out) => out.brush(box([-8, -8, -8], [8, 8, 8]), STONE),
  );

/** Gives each test folders of its own, filled with contents by path. */
export function useFolders(): (files: Record<string, Buffer | string>) => string {
  const made: string[] = [];
  afterEach(() => made.splice(0).forEach((folder) => rmSync(folder, { recursive: true })));
  return (files) => {
    const folder = mkdtempSync(join(tmpdir(), 'q3mesh é '));
    made.push(folder);
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content);
    }
    return folder;
  };
}
