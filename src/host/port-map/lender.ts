import type { Endpoint } from '../../common';

/** We renew at half of it, and a sidecar that is killed leaves its port open for no longer. */
export const LEASE_SECONDS = 600;

export type MapProtocol = 'PCP' | 'NAT-PMP' | 'UPnP';

export interface Lease {
  readonly protocol: MapProtocol;
  readonly outside: Endpoint;
  readonly seconds: number;
}

/** The router, and the socket of ours that is to be reached through it. Both are IPv4. */
export interface Home {
  readonly router: string;
  readonly inside: Endpoint;
}

/** One way of asking a router for a port. */
export interface Lender {
  /** Also renews. Undefined if the router does not speak this protocol. */
  borrow(): Promise<Lease | 'refused' | undefined>;
  giveBack(): Promise<void>;
}
