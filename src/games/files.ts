import { homedir } from 'node:os';
import { defaultRoots, type LoadedMap, loadMap } from '../bsp';
import { thisComputer } from './computer';
import { installations } from './installations';

export function searchRoots(gamePaths: readonly string[] = []): string[] {
  const usual = defaultRoots(process.platform, process.env, homedir());
  return [...new Set([...gamePaths, ...usual, ...installations(thisComputer)])];
}

/** By its name alone, with no server to say which copy. */
export function loadInstalledMap(name: string, gamePaths?: readonly string[]): Promise<LoadedMap> {
  return loadMap({ name, game: '', paks: [], referencedPaks: [], referencedPakNames: [] }, searchRoots(gamePaths));
}
