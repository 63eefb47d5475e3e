export type { PlayerSummary } from './leg';
export type { MeshSummary } from './mesh-traffic';
export { playersIn } from './players-in';
export { MessageSource, type Reading } from './reading';
export type { Party, RealPair } from './real-lag';
export { Summarizer } from './summary';
export type { ConnectionSummary, DirectionSummary, FileSummary, Report, Summary } from './summary';
