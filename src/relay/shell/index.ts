export { formatEndpoint, type HostAndPort, parseAddress, resolve } from './address';
export { Host, type HostObserver, type HostOptions } from './host';
export { queryServer } from './query';
export { checkStun, DEFAULT_STUN, STUN_PORT, stunServerFor } from './stun';
