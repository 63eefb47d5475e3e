export { type Cgame, QvmError } from './types';
