export type { Visibility } from '../bsp';
export { Agreement, OFFER_INTERVAL_MS, REPEAT_INTERVAL_MS, type FrontierBreak } from './agreement';
export type { CellSet } from './cell-set';
export { Frontiers, type Frontier } from './frontiers';
export { NO_CELL, NOTE_MAXIMA, type FrontierNote } from './note';
