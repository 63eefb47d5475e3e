export { formatEndpoint, type HostAndPort, parseAddress, resolve } from './address';
export { Host, type HostObserver, type HostOptions } from './host';
export { findCdKeys, findQkeys } from './key-files';
export { askServer, type ServerAnswer } from './query';
export { checkStun, DEFAULT_STUN, STUN_PORT, stunServerFor } from './stun';
