export { DelayProxy } from './delay-proxy';
export type { RouteSpec } from './delay-proxy';
