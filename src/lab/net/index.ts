export { DelayRelay } from './delay-relay';
export type { RouteSpec } from './delay-relay';
export { Path } from './path';
export type { Conditions } from './path';
export { Schedule } from './schedule';
