export { mayRewind, testedLeadMs } from './hit-test';
export type { Ban } from './permission';
export { type GameProfile, profileOf, type TokenKey } from './profile';
export { ServerSettings } from './settings';
