import { ARENA_NAME, buildArena } from '../arena';
import { type LoadedMap, loadMapFile, MapError, parseMap, type Visibility } from '../bsp';
import { Frontiers } from '../frontier';
import { loadInstalledMap } from '../games';
import type { MapCells } from './types';

/** By its name: an installed map, or else our own. */
export function findMap(name: string, gamePaths?: readonly string[]): Promise<LoadedMap> {
  return loadInstalledMap(name, gamePaths).catch((error: unknown) => {
    if (!(error instanceof MapError) || name.toLowerCase() !== ARENA_NAME) throw error;
    return { map: parseMap(buildArena()), source: ARENA_NAME };
  });
}

export function openMap(nameOrFile: string, gamePaths?: readonly string[], nameInPk3?: string): Promise<LoadedMap> {
  return /\.(bsp|pk3)$/i.test(nameOrFile) ? loadMapFile(nameOrFile, nameInPk3) : findMap(nameOrFile, gamePaths);
}

export function cellsOf(visibility: Visibility): MapCells {
  const frontiers = new Frontiers(visibility);
  const cells = Array.from({ length: visibility.clusterCount }, (_, cell) => cell);
  const known = (cell: number): number => (Number.isInteger(cell) ? cell : -1);

  return {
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
