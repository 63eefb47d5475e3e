export { DelayRelay } from './delay-relay';
export type { RouteSpec } from './delay-relay';
