export { findCgame, loadCgame } from './load';
