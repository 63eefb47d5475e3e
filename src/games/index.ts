export { loadInstalledMap, searchRoots } from './files';
export { type Machine, thisMachine } from './machine';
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
