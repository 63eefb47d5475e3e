import type { Layout } from 'buffer-layout';
import type { Vec3 } from '../common';
import { Format, type Bounds, type LumpName, type LumpRecord } from '../bsp';

export interface Material {
  /** Under `textures/`. */
  readonly texture: string;
  readonly contents: number;
  readonly surfaceFlags?: number;
}

export type Vertex = LumpRecord<'vertices'>;

const NO_FOG = -1;
const LIT_BY_VERTEX = -3;

/** Collects the records of an IBSP file. Each method that adds something returns its index. */
export class BspWriter {
  private readonly chunks = new Map(Format.lumpNames.map((name): [LumpName, Buffer[]] => [name, []]));
  private readonly shared = new Map<string, number>();

  count(lump: LumpName): number {
    return this.chunksOf(lump).length;
  }

  add<Name extends LumpName>(lump: Name, record: LumpRecord<Name>): number {
    const index = this.count(lump);
    this.put(lump, index, record);
    return index;
  }

  put<Name extends LumpName>(lump: Name, index: number, record: LumpRecord<Name>): void {
    const layout = Format.lumps[lump] as Layout<LumpRecord<Name>>;
    const bytes = Buffer.alloc(layout.span);
    layout.encode(record, bytes);
    this.chunksOf(lump)[index] = bytes;
  }

  setBytes(lump: LumpName, bytes: Buffer): void {
    this.chunks.set(lump, [bytes]);
  }

  plane(normal: Vec3, distance: number): number {
    return this.addOnce('planes', { normal, distance });
  }

  /** `slopes` are further sides, which cut into the box. */
  brush({ mins, maxs }: Bounds, material: Material, slopes: readonly number[] = []): number {
    const shader = this.shader(material);
    const firstSide = this.count('brushSides');
    const axial = [0, 1, 2].flatMap((axis) => [
      this.plane(axisVector(axis, -1), -mins[axis]),
      this.plane(axisVector(axis, 1), maxs[axis]),
    ]);
    for (const plane of [...axial, ...slopes]) this.add('brushSides', { plane, shader });
    return this.add('brushes', { firstSide, sideCount: axial.length + slopes.length, shader });
  }

  /** The corners go clockwise, seen from the front. */
  quad(corners: readonly Vertex[], material: Material): number {
    return this.surface(Format.SurfaceType.PLANAR, corners, [0, 1, 2, 0, 2, 3], material, 0);
  }

  /** Control points, row by row. Seen from the front, columns run to the right and rows upwards. */
  patch(points: readonly Vertex[], width: number, material: Material): number {
    return this.surface(Format.SurfaceType.PATCH, points, [], material, width);
  }

  finish(): Buffer {
    const bodies: Buffer[] = [];
    let offset = Format.header.span;
    const lumps = Format.lumpNames.map((name) => {
      const body = Buffer.concat(this.chunksOf(name));
      const extent = { offset, length: body.length };
      const padding = Buffer.alloc(-body.length & 3);
      bodies.push(body, padding);
      offset += body.length + padding.length;
      return extent;
    });
    const header = Buffer.alloc(Format.header.span);
    Format.header.encode({ magic: Buffer.from(Format.magic), version: Format.version, lumps }, header);
    return Buffer.concat([header, ...bodies]);
  }

  private surface(
    type: number,
    vertices: readonly Vertex[],
    indices: number[],
    material: Material,
    width: number,
  ): number {
    const [firstVertex, firstIndex] = [this.count('vertices'), this.count('indices')];
    for (const vertex of vertices) this.add('vertices', vertex);
    for (const index of indices) this.add('indices', index);
    return this.add('surfaces', {
      shader: this.shader(material),
      fog: NO_FOG,
      type,
      firstVertex,
      vertexCount: vertices.length,
      firstIndex,
      indexCount: indices.length,
      lightmap: LIT_BY_VERTEX,
      normal: vertices[0].normal,
      patchWidth: width,
      patchHeight: width && vertices.length / width,
    });
  }

  private shader({ texture, contents, surfaceFlags = 0 }: Material): number {
    const name = Buffer.alloc(64);
    name.write(`textures/${texture}`);
    return this.addOnce('shaders', { name, surfaceFlags, contents }, `${texture} ${contents} ${surfaceFlags}`);
  }

  private addOnce<Name extends LumpName>(lump: Name, record: LumpRecord<Name>, key = JSON.stringify(record)): number {
    const index = this.shared.get(key) ?? this.add(lump, record);
    this.shared.set(key, index);
    return index;
  }

  private chunksOf(lump: LumpName): Buffer[] {
    return this.chunks.get(lump) ?? [];
  }
}

export const withAxis = (vector: Vec3, axis: number, value: number): Vec3 => [
  axis === 0 ? value : vector[0],
  axis === 1 ? value : vector[1],
  axis === 2 ? value : vector[2],
];

export const axisVector = (axis: number, length: number): Vec3 => withAxis([0, 0, 0], axis, length);
