import type { Endpoint } from '../common';
import type { Consent, SidecarEvent } from '../sidecar';

export interface LogDetails {
  /** Stable, for programs. */
  readonly code: SidecarEvent['code'] | 'map' | 'stun' | 'port-map' | 'socket' | 'route' | 'reconnect';
  readonly stack?: string;
}

/** A game that is connected through us. */
export interface Traveller {
  readonly approach: { readonly server: Endpoint };
  /** In the game's console. */
  tellPlayer(text: string): void;
}

export interface HostObserver {
  log(level: SidecarEvent['level'], message: string, details: LogDetails): void;
  /** Each datagram to or from a server or a peer. */
  datagram?(payload: Buffer, from: Endpoint, to: Endpoint): void;
  /** `named` is the server that was chosen, and `current` where it answers from. By default consent is given. */
  consentFor?(named: Endpoint, current: Endpoint): Consent;
  connected?(named: Endpoint, current: Endpoint): void;
  disconnected?(): void;
  /** The player has typed `/q3mesh connect`, and any text. */
  wantsToMove?(game: Traveller, address: string): void;
  /** Each datagram to or from a game. */
  gameDatagram?(payload: Buffer, from: Endpoint, to: Endpoint): void;
}
