import type { Vec3 } from '../common';

export interface Bounds {
  readonly mins: Vec3;
  readonly maxs: Vec3;
}

/** A map that is missing, broken, too large or another game's. The message is one line. */
export class MapError extends Error {
  override readonly name = 'MapError';
}

export const Contents = {
  SOLID: 0x1,
  LAVA: 0x8,
  SLIME: 0x10,
  WATER: 0x20,
  FOG: 0x40,
  AREAPORTAL: 0x8000,
  PLAYERCLIP: 0x10000,
  BOTCLIP: 0x400000,
  BODY: 0x2000000,
  CORPSE: 0x4000000,
  TRIGGER: 0x40000000,
} as const;

export const Surface = {
  NODAMAGE: 0x1,
  SLICK: 0x2,
  SKY: 0x4,
  LADDER: 0x8,
  NOIMPACT: 0x10,
  NODRAW: 0x80,
  METALSTEPS: 0x1000,
  NOSTEPS: 0x2000,
  NONSOLID: 0x4000,
} as const;

export interface GameMap {
  /** SHA-256 of the file. */
  readonly hash: Buffer;
  readonly visibility: MapVisibility;
  readonly collision: Collision;
  /** Keys are in lower case. Parsed on first use. */
  readonly entities: readonly MapEntity[];
  /** By model number. Model 0 is the world. */
  readonly modelBounds: readonly Bounds[];
  /** Computed on each call, at once: for tools, not for a running match. */
  plan(): Plan;
}

export type MapEntity = Readonly<Record<string, string | undefined>>;

export interface Visibility {
  readonly clusterCount: number;
  readonly hasData: boolean;
  /** -1 in solid. */
  clusterAt(point: Vec3): number;
  /** By the symmetric PVS. Unknown clusters, and maps without data, see everything. */
  sees(a: number, b: number): boolean;
  /** The symmetric row: cluster c is bit `c & 31` of word `c >> 5`. A view, not to be written to. */
  row(cluster: number): Uint32Array;
  /**
   * Whether the server sends an entity to this eye while all area portals are open. The box is in world coordinates
   * and is taken as given: the server's is an entity's bounds grown by 1.
   */
  seesBox(eye: Vec3, mins: Vec3, maxs: Vec3): boolean;
}

export interface MapVisibility extends Visibility {
  readonly areaCount: number;
  /** The bit of a snapshot's area mask that stands for this point; -1 in solid. */
  areaAt(point: Vec3): number;
}

export interface Trace {
  /** 1 if nothing was hit. */
  readonly fraction: number;
  readonly endpos: Vec3;
  /** Zero if no plane was hit. */
  readonly normal: Vec3;
  readonly surfaceFlags: number;
  readonly contents: number;
  readonly startsolid: boolean;
  readonly allsolid: boolean;
}

export interface Placement {
  readonly origin: Vec3;
  /** Pitch, yaw and roll in degrees. */
  readonly angles: Vec3;
}

/** Sweeps a box, given relative to `start`, against whatever has contents in `mask`. Unknown models are empty. */
export interface Collision {
  readonly modelCount: number;
  trace(start: Vec3, end: Vec3, mins: Vec3, maxs: Vec3, mask: number): Trace;
  traceModel(model: number, at: Placement, start: Vec3, end: Vec3, mins: Vec3, maxs: Vec3, mask: number): Trace;
  pointContents(point: Vec3): number;
  modelContents(model: number, at: Placement, point: Vec3): number;
}

/** What a drawing of the world needs. Each face lies in one cluster. */
export interface Plan {
  /** Those that are not solid. */
  readonly leaves: readonly (Bounds & { readonly cluster: number })[];
  /** Level enough to stand on. */
  readonly floors: readonly Face[];
  readonly walls: readonly Face[];
}

export interface Face {
  readonly cluster: number;
  readonly normal: Vec3;
  /** Convex. */
  readonly polygon: readonly Vec3[];
}

/** What a server says about its files. None of it is trusted. */
export interface ServerFiles {
  /** `version`, which tells the engine. */
  readonly version?: string;
  /** `fs_game`, or '' */
  readonly game: string;
  /** A guess at the base game's folder, such as `gamename`. */
  readonly baseGame?: string;
  /** `sv_paks` */
  readonly paks: readonly number[];
  /** `sv_referencedPaks` */
  readonly referencedPaks: readonly number[];
  /** `sv_referencedPakNames`, each `folder/name` */
  readonly referencedPakNames: readonly string[];
}

export interface MapRequest extends ServerFiles {
  /** `mapname` */
  readonly name: string;
}

export interface GameFile {
  readonly bytes: Buffer;
  /** A path, or `PK3!NAME`. */
  readonly source: string;
  /** It is from a pk3 whose checksum the server lists, and we lack none that the server uses and ranks higher. */
  readonly asOnServer: boolean;
}

export interface LoadedMap {
  readonly map: GameMap;
  /** A path, or `PK3!maps/NAME.bsp`. */
  readonly source: string;
}
