export { type HostAndPort, parseAddress, resolve } from './address';
export { ABANDONED_AFTER_MS, type Gateway } from './gateway';
export { Host, type HostOptions } from './host';
export type { HostObserver } from './observer';
export { findCdKeys, findQkeys } from './key-files';
export { askServer, type ServerAnswer } from './query';
export { checkStun, DEFAULT_STUN, STUN_PORT, stunServerFor } from './stun';
