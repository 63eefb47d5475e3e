export { lineUp, SPRINT_MS, sprint, touchesIn } from './contact';
export {
  dropsOf,
  type Duel,
  type DuelOptions,
  duelWithoutCheats,
  hold,
  missesDuring,
  reenter,
  startDuel,
} from './duel';
export { fighter } from './fighter';
export { DEMO_NAME, film } from './filming';
export { gather, startGathering } from './gathering';
export { type Gunner, hitRate, MACHINEGUN, type Orders, RAILGUN, ROCKETS, type Shot } from './gunner';
export { identities } from './identity';
export { ON_THE_PLATFORM, ride } from './lift';
export { Range, REWINDING_SERVERS, type RewindingServer } from './range';
export { type Change, type Stop, Tour } from './tour';
