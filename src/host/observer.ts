import type { Endpoint } from '../common';
import type { SidecarEvent } from '../sidecar';

export interface LogDetails {
  /** Stable, for programs. */
  readonly code: SidecarEvent['code'] | 'map' | 'stun' | 'port-map' | 'socket' | 'route' | 'reconnect';
  readonly stack?: string;
}

export interface HostObserver {
  log(level: SidecarEvent['level'], message: string, details: LogDetails): void;
  /** Each datagram to or from a server or a peer. */
  datagram?(payload: Buffer, from: Endpoint, to: Endpoint): void;
}
