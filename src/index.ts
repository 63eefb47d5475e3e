// The package's whole API: docs/api.md describes it. It is kept compatible, so it hands out plain values of its own,
// and of the rest of the code only the types that Quake's protocol has fixed.

import { pairLagOf } from './api/figures';
import { cellsOf, openMap } from './api/maps';
import { runReplay } from './api/replay';
import { runSimulation } from './api/simulate';
import type {
  PairLag,
  Player,
  QuakeMap,
  ReplayOptions,
  ReplayResult,
  SimulationOptions,
  SimulationResult,
} from './api/types';
import { CaptureFile } from './capture';
import { MessageSource, playersIn, Summarizer } from './inspect';
import { Configstring, infoGet, SnapFlag } from './q3proto';
import type { Vec3 } from './common/vector';
import type { EntityState, PlayerState, Trajectory } from './q3proto/types';

export type * from './api/types';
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
      players: playersIn(snapshot).map((player) => ({
        ...player,
        name: infoGet(connection.configstrings.get(Configstring.PLAYERS + player.clientNum), 'n'),
      })),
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

/**
 * Reads a .bsp or .pk3 file, or finds a map by name: in `gamePaths`, and then in the game's usual folders. The
 * bundled `q3mesh_arena` needs no file. `name` picks from a pk3 that holds several.
 */
export async function loadMap(
  nameOrFile: string,
  options: { readonly gamePaths?: readonly string[]; readonly name?: string } = {},
): Promise<QuakeMap> {
  const { map, source } = await openMap(nameOrFile, options.gamePaths, options.name);
  return { source, ...cellsOf(map.visibility) };
}

/** How late the games in a capture really drew each other: each pair in which the watcher saw the mover move. */
export async function measureLag(
  path: string,
  options: { readonly onWarning?: (message: string) => void } = {},
): Promise<PairLag[]> {
  const source = new MessageSource(await CaptureFile.open(path));
  const summarizer = new Summarizer(source, { lag: true });
  const batches = source.read((reading) => summarizer.add(reading));
  while (!(await batches.next()).done) summarizer.takeBacklog();
  summarizer.takeRest();
  const { pairs = [], warnings } = summarizer.fileSummary();
  for (const warning of warnings) options.onWarning?.(warning);
  return pairs.map(pairLagOf);
}

/** Plays a captured match again in virtual time, through real sidecars, and says what the mesh would have gained. */
export function replay(path: string, options: ReplayOptions = {}): Promise<ReplayResult> {
  return runReplay(path, options);
}

/** Plays a match of scripted players in virtual time, with real sidecars and a model of the server. */
export function simulate(options: SimulationOptions): Promise<SimulationResult> {
  return runSimulation(options);
}
