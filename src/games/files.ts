import { homedir } from 'node:os';
import { defaultRoots, type LoadedMap, loadMap } from '../bsp';

export function searchRoots(gamePaths: readonly string[] = []): string[] {
  return [...gamePaths, ...defaultRoots(process.platform, process.env, homedir())];
}

/** By its name alone, with no server to say which copy. */
export function loadInstalledMap(name: string, gamePaths?: readonly string[]): Promise<LoadedMap> {
  return loadMap({ name, game: '', paks: [], referencedPaks: [], referencedPakNames: [] }, searchRoots(gamePaths));
}
