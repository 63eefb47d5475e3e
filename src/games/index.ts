export { loadInstalledMap, searchRoots } from './files';
export { type Computer, thisComputer } from './computer';
export {
  findGames,
  foldersOf,
  gameFor,
  namedGame,
  NO_GAME,
  NO_GAME_ADVICE,
  runsOpenArena,
  workingFolder,
} from './programs';
export { systemProgram } from './system-program';
