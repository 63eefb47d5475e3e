export type { Lease } from './lender';
export { NO_MAPPING, type NoMapping, PortMap } from './port-map';
