// IBSP, little-endian: a header of 17 (offset, length) pairs, each naming a lump of fixed-size records.

import { blob, f32, s32, seq, struct, u8, type Layout } from 'buffer-layout';
import type { Vec3 } from '../common';
import type { Bounds } from './types';

const floats = (property: string, count = 3): Layout => seq(f32(), count, property);
const ints = (property: string): Layout => seq(s32(), 3, property);

export interface Members {
  firstSurface: number;
  surfaceCount: number;
  firstBrush: number;
  brushCount: number;
}
const members = ['firstSurface', 'surfaceCount', 'firstBrush', 'brushCount'].map((name) => s32(name));

interface SurfaceRecord {
  shader: number;
  fog: number;
  type: number;
  firstVertex: number;
  vertexCount: number;
  firstIndex: number;
  indexCount: number;
  lightmap: number;
  normal: Vec3;
  patchWidth: number;
  patchHeight: number;
}

/** In the header's order. Lumps that are not records, or that we never use, are plain bytes. */
const lumps = {
  entities: u8(),
  shaders: struct<{ name: Buffer; surfaceFlags: number; contents: number }>([
    blob(64, 'name'),
    s32('surfaceFlags'),
    s32('contents'),
  ]),
  planes: struct<{ normal: Vec3; distance: number }>([floats('normal'), f32('distance')]),
  /** A child c below 0 is leaf -1 - c. */
  nodes: struct<Bounds & { plane: number; front: number; back: number }>([
    s32('plane'),
    s32('front'),
    s32('back'),
    ints('mins'),
    ints('maxs'),
  ]),
  /** Its members are ranges of leafSurfaces and leafBrushes. */
  leaves: struct<Bounds & Members & { cluster: number; area: number }>([
    s32('cluster'),
    s32('area'),
    ints('mins'),
    ints('maxs'),
    ...members,
  ]),
  leafSurfaces: s32(),
  leafBrushes: s32(),
  /** Its members are ranges of surfaces and brushes. */
  models: struct<Bounds & Members>([floats('mins'), floats('maxs'), ...members]),
  /** The first six sides face -x, +x, -y, +y, -z and +z. */
  brushes: struct<{ firstSide: number; sideCount: number; shader: number }>([
    s32('firstSide'),
    s32('sideCount'),
    s32('shader'),
  ]),
  brushSides: struct<{ plane: number; shader: number }>([s32('plane'), s32('shader')]),
  vertices: struct<{ position: Vec3; texture: number[]; normal: Vec3; colour: number[] }>([
    floats('position'),
    floats('texture', 2),
    blob(8),
    floats('normal'),
    seq(u8(), 4, 'colour'),
  ]),
  indices: s32(),
  fogs: u8(),
  surfaces: struct<SurfaceRecord>([
    ...['shader', 'fog', 'type', 'firstVertex', 'vertexCount', 'firstIndex', 'indexCount', 'lightmap'].map((name) =>
      s32(name),
    ),
    blob(52),
    floats('normal'),
    s32('patchWidth'),
    s32('patchHeight'),
  ]),
  lightmaps: u8(),
  lightGrid: u8(),
  /** A visibilityHeader, then one row of bits for each cluster. */
  visibility: u8(),
};

export type LumpName = keyof typeof lumps;
export type LumpRecord<Name extends LumpName> = ReturnType<(typeof lumps)[Name]['decode']>;

const lumpNames = Object.keys(lumps) as LumpName[];

export const Format = {
  magic: 'IBSP',
  version: 46,
  /** Adds an 18th lump and changes nothing else. */
  quakeLiveVersion: 47,
  SurfaceType: { PLANAR: 1, PATCH: 2 },
  lumps,
  lumpNames,
  header: struct<{ magic: Buffer; version: number; lumps: { offset: number; length: number }[] }>([
    blob(4, 'magic'),
    s32('version'),
    seq(struct([s32('offset'), s32('length')]), lumpNames.length, 'lumps'),
  ]),
  visibilityHeader: struct<{ clusterCount: number; rowBytes: number }>([s32('clusterCount'), s32('rowBytes')]),
} as const;
