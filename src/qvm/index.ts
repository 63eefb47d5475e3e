export { type Cgame, type Joining, type LoadedCgame, QvmError } from './types';
