export { addressBytes, addressText } from './address';
export { BoundedMap } from './bounded-map';
export { isBug } from './bugs';
export { DelayLine, type Reading } from './delay-line';
export { type Endpoint, formatEndpoint, sameEndpoint } from './endpoint';
export { mean, sum } from './statistics';
export { earliest } from './time';
export * from './vector';
export { Random } from './random';
