export { BoundedMap } from './bounded-map';
export { type Endpoint, formatEndpoint, sameEndpoint } from './endpoint';
export { earliest } from './time';
export * from './vector';
export { Random } from './random';
