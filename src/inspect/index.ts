export { MessageSource, type Reading } from './reading';
export { Summarizer } from './summary';
export type { ConnectionSummary, DirectionSummary, FileSummary, Report, Summary } from './summary';
