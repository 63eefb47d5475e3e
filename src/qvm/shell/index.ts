export { findCgame, loadCgame, type LoadedCgame } from './load';
