export { readPlayerList } from './player-list';
export { Relay, type RelayTotals } from './relay';
export type { Admission } from './seats';
