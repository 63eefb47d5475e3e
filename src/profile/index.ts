export type { TokenRoute } from './games';
export { isHitscan, mayRewind, rewindsShots } from './hit-test';
export type { Ban } from './permission';
export { type GameProfile, profileOf } from './profile';
export { RELAY_KEY, relayPortOf, relaySetting } from './relay-port';
export { ServerSettings } from './settings';
