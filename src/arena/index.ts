export { buildArena } from './build';
export { ARENA_NAME, Arena } from './places';
export { arenaRoute } from './route';
