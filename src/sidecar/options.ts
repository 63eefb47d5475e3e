import type { Endpoint } from '../common';
import type { Room } from '../mesh';

export const VIEWS = ['balanced', 'aim', 'fresh'] as const;
/** The moment at which meshed peers are drawn: see scene/view.ts. */
export type View = (typeof VIEWS)[number];

export const DEFAULT_MAX_PACKETS = 63;

export interface SidecarOptions {
  readonly server: Endpoint;
  /** Where peers can reach us. They go into the token. */
  readonly meshAddresses: readonly Endpoint[];
  /** The token has no address, and peers are reached only through the server's relay. */
  readonly private?: boolean;
  readonly room?: Room;
  /** The source of all keys. */
  readonly random: (bytes: number) => Buffer;
  readonly mesh?: boolean;
  readonly view?: View;
  /** Packets a second to the server, shots aside. */
  readonly maxPackets?: number;
  /** The most that is sent in any second, in kbit, headers and the game's own packets included. */
  readonly maxUpload?: number;
  /** Ask the server for fewer snapshots while the mesh carries the players in sight. */
  readonly offload?: boolean;
  /** The server is a recording, whose snapshots answer the game's usercmds as they were. */
  readonly recordedServer?: boolean;
  /** Turns the `cl_guid` that the game made for our address into that of a direct connection, if it can. */
  readonly directGuid?: (guid: string) => string | undefined;
}

export type SettledOptions = SidecarOptions &
  Required<Pick<SidecarOptions, 'mesh' | 'view' | 'maxPackets' | 'offload'>>;

export function withDefaults(options: SidecarOptions): SettledOptions {
  const { mesh = true, view = VIEWS[0], maxPackets = DEFAULT_MAX_PACKETS, offload = false } = options;
  return { ...options, mesh, view, maxPackets, offload };
}
