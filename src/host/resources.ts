import type { GameFiles } from '../bsp';
import type { Endpoint } from '../common';
import type { Choices, Counters, SidecarOptions } from '../sidecar';
import type { HostObserver } from './observer';
import type { PeerSockets } from './peer-sockets';

/** The player's choices, which hold for every server. */
export interface SidecarSettings extends Pick<
  SidecarOptions,
  'room' | 'private' | 'view' | 'maxPackets' | 'maxUpload' | 'offload'
> {
  readonly advertise?: Endpoint;
  /** Where to look for maps and the qkey. */
  readonly roots: readonly string[];
}

/** What the host lends to each of its gateways. */
export interface HostResources {
  readonly settings: SidecarSettings;
  readonly observer: HostObserver;
  readonly peers: PeerSockets | undefined;
  readonly files: GameFiles;
  readonly counters: Counters;
  readonly publicAddress: () => Endpoint | undefined;
  readonly suspectMapping: () => void;
  /** Tells each sidecar where peers can reach us now. */
  readonly announceAddresses: () => void;
  /** Those that the player has made in the game's console, in place of the settings. */
  readonly choices: () => Partial<Choices>;
  readonly noteChoices: (choices: Partial<Choices>) => void;
}
