// The package's whole API: docs/api.md describes it. It is kept compatible, so it hands out plain values of its own,
// and of the rest of the code only the types that Quake's protocol has fixed.

import { loadMapFile } from './bsp';
import { CaptureFile, type GameState } from './capture';
import { loadInstalledMap } from './games';
import { MessageSource } from './inspect';
import { Frontiers } from './frontier';
import { Configstring, EntityType, infoGet, Limit, SnapFlag } from './q3proto';
import type { Vec3 } from './common/vector';
import type { EntityState, PlayerState, Snapshot, Trajectory } from './q3proto/types';

export type { EntityState, PlayerState, Trajectory, Vec3 };

/** One snapshot, as one client received it. */
export interface MatchSnapshot {
  /** Counts a file's connections from 0. A demo has one. */
  readonly connection: number;
  /** When it was captured, since 1970. A demo has no such times. */
  readonly timeMs: number | undefined;
  readonly serverTime: number;
  readonly map: string;
  /** Whose eyes it is seen through, and then the others in it. */
  readonly players: readonly Player[];
  readonly playerState: PlayerState;
  readonly entities: readonly EntityState[];
}

export interface Player {
  readonly clientNum: number;
  /** As the server sent it: with colour codes, and not safe to print. */
  readonly name: string;
  readonly origin: Vec3;
  readonly velocity: Vec3;
  /** Pitch, yaw and roll in degrees. */
  readonly viewAngles: Vec3;
}

export interface QuakeMap {
  /** The file that it was read from, and after `!` its name in a pk3. */
  readonly source: string;
  /** Cells are the clusters of the map's PVS, numbered from 0. */
  readonly cellCount: number;
  /** -1 in solid and outside the map. */
  cellAt(point: Vec3): number;
  /** Symmetric. An unknown cell sees everything, as does each cell of a map without visibility data. */
  sees(a: number, b: number): boolean;
  /** The frontier that two sidecars would agree on. Undefined if the cells see each other. */
  frontier(a: number, b: number): Frontier | undefined;
}

/** No cell of one set sees any cell of the other. */
export interface Frontier {
  readonly a: ReadonlySet<number>;
  readonly b: ReadonlySet<number>;
}

/** The snapshots of a demo, pcap or pcapng, gzipped or not, in the file's order. It never holds the whole file. */
export async function* readSnapshots(
  path: string,
  options: { readonly onWarning?: (message: string) => void } = {},
): AsyncGenerator<MatchSnapshot, void, undefined> {
  const source = new MessageSource(await CaptureFile.open(path));
  const batch: MatchSnapshot[] = [];
  const batches = source.read((reading) => {
    if (reading.kind !== 'server' || !reading.message.snapshot) return;
    const { connection, timeMs } = reading;
    const { snapshot } = reading.message;
    // The server sends these while the game loads. They hold no player.
    if (snapshot.snapFlags & SnapFlag.NOT_ACTIVE) return;
    batch.push({
      connection: connection.id,
      timeMs,
      serverTime: snapshot.serverTime,
      map: infoGet(connection.configstrings.get(Configstring.SERVERINFO), 'mapname'),
      players: playersIn(snapshot, connection),
      playerState: snapshot.ps,
      entities: snapshot.entities,
    });
  });
  try {
    while (!(await batches.next()).done) yield* batch.splice(0);
  } finally {
    await batches.return(undefined);
  }
  for (const warning of source.warnings) options.onWarning?.(warning);
}

function playersIn({ ps, entities }: Snapshot, { configstrings }: Pick<GameState, 'configstrings'>): Player[] {
  const player = (clientNum: number, origin: Vec3, velocity: Vec3, viewAngles: Vec3): Player => {
    const name = infoGet(configstrings.get(Configstring.PLAYERS + clientNum), 'n');
    return { clientNum, name, origin, velocity, viewAngles };
  };
  // A corpse is a player entity too, with a number past those of the clients.
  const others = entities.filter(
    ({ eType, number }) => eType === EntityType.PLAYER && number < Limit.clients && number !== ps.clientNum,
  );
  return [
    player(ps.clientNum, ps.origin, ps.velocity, ps.viewangles),
    ...others.map(({ number, pos, apos }) => player(number, pos.trBase, pos.trDelta, apos.trBase)),
  ];
}

/**
 * Reads a .bsp or .pk3 file, or finds a map by name: in `gamePaths`, and then in the game's usual folders. `name` picks
 * from a pk3 that holds several.
 */
export async function loadMap(
  nameOrFile: string,
  options: { readonly gamePaths?: readonly string[]; readonly name?: string } = {},
): Promise<QuakeMap> {
  const { map, source } = /\.(bsp|pk3)$/i.test(nameOrFile)
    ? await loadMapFile(nameOrFile, options.name)
    : await loadInstalledMap(nameOrFile, options.gamePaths);
  const { visibility } = map;
  const frontiers = new Frontiers(visibility);
  const cells = Array.from({ length: visibility.clusterCount }, (_, cell) => cell);
  const known = (cell: number): number => (Number.isInteger(cell) ? cell : -1);

  return {
    source,
    cellCount: cells.length,
    cellAt: (point) => visibility.clusterAt(point),
    sees: (a, b) => visibility.sees(known(a), known(b)),
    frontier(a, b) {
      const sets = frontiers.between(known(a), known(b));
      if (!sets) return undefined;
      return {
        a: new Set(cells.filter((cell) => sets.ours.has(cell))),
        b: new Set(cells.filter((cell) => sets.theirs.has(cell))),
      };
    },
  };
}
