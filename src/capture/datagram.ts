import type { Endpoint } from '../common';

export interface Datagram {
  /** Since 1970, with a fraction. */
  readonly timeMs: number;
  readonly from: Endpoint;
  readonly to: Endpoint;
  readonly payload: Buffer;
  /** The capture's snap length has cut off the end of the payload. */
  readonly cut?: boolean;
}

/** Names one direction between two endpoints. */
export function flowKey(from: Endpoint, to: Endpoint): string {
  return `${from.port} ${to.port} ${from.address} ${to.address}`;
}
