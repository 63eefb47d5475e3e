import { MapError } from './types';

const MiB = 1024 * 1024;

/** Ours, not the format's. Each bounds memory or time, and is well above any real map. */
export const MapLimit = {
  /** A loose file, or a pk3 entry once unpacked. */
  fileBytes: 256 * MiB,
  pk3DirectoryBytes: 32 * MiB,
  entityBytes: 8 * MiB,
  /** In any one lump; also in all the ranges that one lump takes from another, which may overlap. */
  records: 2 * MiB,
  clusters: 16384,
  treeDepth: 1024,
  sidesPerBrush: 1024,
  /** Over all solid patches, after subdivision. */
  patchCells: 131072,
  planesPerPatch: 4096,
  coordinate: 2 ** 24,
} as const;

export function checkLimit(count: number, limit: number, what: string): void {
  if (count > limit) throw new MapError(`too large: ${count} ${what}, and the limit is ${limit}`);
}

export function checkCoordinates(values: readonly number[], what: string): void {
  if (!values.every((value) => Math.abs(value) <= MapLimit.coordinate)) throw broken(`${what} is out of range`);
}

export const broken = (why: string): MapError => new MapError(`broken map: ${why}`);
