import type { MapRequest } from '../bsp';
import type { Endpoint, Room, Uplink } from '../mesh';

export const VIEWS = ['balanced', 'aim', 'fresh'] as const;
/** The moment at which meshed peers are drawn: see scene/view.ts. */
export type View = (typeof VIEWS)[number];

export const DEFAULT_MAX_PACKETS = 63;

export interface SidecarOptions {
  readonly server: Endpoint;
  /** Where peers can reach us. They go into the token. */
  readonly meshAddresses: readonly Endpoint[];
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
  /** Turns the `cl_guid` that the game made for our address into that of a direct connection, if it can. */
  readonly directGuid?: (guid: string) => string | undefined;
}

export interface SidecarEvent {
  readonly level: 'info' | 'warn' | 'error';
  /** Stable, for programs. */
  readonly code:
    | 'server-silent'
    | 'connected'
    | 'disconnected'
    | 'identity'
    | 'cd-key'
    | 'download'
    | 'unreadable'
    | 'token'
    | 'peer'
    | 'physics'
    | 'game-ping'
    | 'view'
    | 'fault';
  /** For people. Safe to print. */
  readonly message: string;
  /** Of the bug behind a `fault`. */
  readonly stack?: string;
}

export interface SidecarOutput {
  toClient(datagram: Buffer): void;
  toServer(datagram: Buffer): void;
  /** `hops` is the IP time to live, where the datagram is not meant to arrive. */
  toPeer(datagram: Buffer, to: Endpoint, hops?: number): void;
  /** Our public address may have changed. If it has, call `Sidecar.setMeshAddresses` at any later time. */
  suspectMapping?(): void;
  /** To be answered, at any later time, by `Sidecar.mapLoaded` with the same request. */
  needMap(request: MapRequest): void;
  report(event: SidecarEvent): void;
}

export class Counters {
  /** Snapshots from the server. */
  realSnapshots = 0;
  /** Snapshots to the game that only repeat a real one's entities. */
  insertedSnapshots = 0;
  meshPacketsSent = 0;
  /** Packets to peers that an agreed frontier made unnecessary. */
  meshPacketsSaved = 0;
  /** Client frames in which a living, meshed peer was in the snapshot, by where its position came from. */
  peerFramesFromMesh = 0;
  peerFramesFromServer = 0;
  /** Of UDP payload. From peers, only what was of use. */
  readonly bytes = { toServer: 0, fromServer: 0, toPeers: 0, fromPeers: 0 };
  /** Datagrams that were dropped, by source and reason. */
  readonly dropped = new Map<string, number>();

  drop(source: 'game' | 'server' | 'mesh', reason: string): void {
    const key = `${source}: ${reason}`;
    this.dropped.set(key, (this.dropped.get(key) ?? 0) + 1);
  }
}

/** What every part of one sidecar shares. */
export interface Context {
  options: SidecarOptions;
  readonly out: SidecarOutput;
  readonly counters: Counters;
  readonly uplink: Uplink;
}

export function earliest(...deadlines: (number | undefined)[]): number | undefined {
  let first: number | undefined;
  for (const deadline of deadlines) {
    if (deadline !== undefined && (first === undefined || deadline < first)) first = deadline;
  }
  return first;
}
