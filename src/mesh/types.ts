import type { Endpoint, Vec3 } from '../common';
import type { Room } from './room';
import type { Study } from './study';
import type { UploadLimit } from './upload-limit';

/** How a pose goes on. One who sends it also understands it, and so needs no pose that it could have guessed. */
export interface Course {
  /** In units a second squared. */
  readonly acceleration: Vec3;
  /** The length of the sender's frames. */
  readonly frameMs: number;
  /** For how long the upload limit has held back a pose that could not be guessed. */
  readonly heldMs: number;
  /** The sender's timers are coarse, so it needs a packet in each frame to wake it. */
  readonly wantsAll?: boolean;
}

export interface Posture {
  /** The animation's number, and the bit that flips when it starts. */
  readonly legsAnim: number;
  readonly ducked: boolean;
}

/** A player as their own screen has them, after one usercmd. This is all that the mesh carries of the game. */
export interface Pose {
  readonly commandTime: number;
  readonly origin: Vec3;
  readonly velocity: Vec3;
  /** Degrees. */
  readonly pitch: number;
  readonly yaw: number;
  /** 0 to 7. */
  readonly movementDir: number;
  /** The server flips it on each teleport and respawn. */
  readonly teleportBit: boolean;
  /** The lift under the player's feet. `origin` holds for where that lift was at `basis.serverTime`. */
  readonly mover: number | undefined;
  /** The real snapshot that the pose was predicted from, and the last usercmd that the server had run by then. */
  readonly basis: { readonly serverTime: number; readonly commandTime: number };
  /** Earlier releases send neither. */
  readonly course?: Course;
  readonly posture?: Posture;
}

/** Another player as one of the server's snapshots shows them. */
export interface Sighting {
  readonly slot: number;
  readonly origin: Vec3;
  readonly velocity: Vec3;
  /** baseq3 tells which usercmd the position belongs to. OpenArena does not. */
  readonly commandTime: number | undefined;
  readonly teleportBit: boolean;
  readonly alive: boolean;
  /** The snapshot shows something that no prediction can foresee: pain, a lift, another player's box close by. */
  readonly disturbed: boolean;
}

/** One real snapshot, as far as the mesh needs it. */
export interface SnapshotSummary {
  readonly serverTime: number;
  readonly spectators: ReadonlySet<number>;
  readonly spectating: boolean;
  readonly origin: Vec3;
  readonly eye: Vec3;
  readonly teleportBit: boolean;
  readonly players: readonly Sighting[];
}

export type Route = 'direct' | 'relay';

/** `unlisted`: the relay serves only the server's players, and does not find our address among theirs. */
export type RelayState = 'joining' | 'seated' | 'silent' | 'full' | 'unlisted';

/** Why neither route leads to a peer. */
export interface NoRoute {
  readonly direct: 'we-are-private' | 'peer-is-private' | 'no-address' | 'no-answer';
  /** `none`: the server names no relay. `peer-absent`: we have a seat, and the peer has none, as an old release never has. */
  readonly relay: 'none' | 'silent' | 'full' | 'unlisted' | 'peer-absent' | 'no-answer';
}

export interface PeerStatus {
  readonly slot: number;
  readonly meshed: boolean;
  /** Why the player is shown through the server. It never follows visibility. */
  readonly reason: string | undefined;
  readonly roundTripMs: number | undefined;
  /** The one that our poses take. Null unless the peer is meshed. */
  readonly route: Route | null;
  /** Null while there is a link, while the first is being made, and where the token itself is the reason. */
  readonly noRoute: NoRoute | null;
  /** The peer's token has no address. */
  readonly isPrivate: boolean;
}

export interface MeshOptions {
  readonly server: Endpoint;
  /** Ours, for the token. */
  readonly addresses: readonly Endpoint[];
  /** The token has no address, and we hear and speak to nobody but the relay. */
  readonly private?: boolean;
  readonly room?: Room;
  /** Shared with the game's packets, and advanced by its owner before each call. Without it there is no limit. */
  readonly upload?: UploadLimit;
  readonly study?: Study;
  /** All keys come from here, so a seeded run repeats exactly. */
  readonly random: (bytes: number) => Buffer;
}

/** What `Mesh.poll` gives. */
export type MeshOutput =
  /** `hops` is the IP time to live, where the datagram is not meant to arrive. */
  | { readonly kind: 'to-peer'; readonly datagram: Buffer; readonly to: Endpoint; readonly hops: number | undefined }
  /** Authentic, in range, in reach, newer than the last, and from a peer who is not distrusted. */
  | { readonly kind: 'pose'; readonly slot: number; readonly pose: Pose }
  /** `meshed`, `reason`, `route` or `noRoute` has changed. */
  | { readonly kind: 'peer-changed'; readonly status: PeerStatus }
  /** A peer has gone quiet, perhaps because our router gave us another public address. */
  | { readonly kind: 'suspect-mapping' };

export type DropReason =
  | 'too-short'
  | 'too-long'
  | 'other-version'
  | 'unknown-type'
  | 'rate-limited'
  | 'bad-source'
  | 'stranger'
  | 'unknown-token'
  | 'forged'
  | 'replayed'
  | 'malformed'
  | 'out-of-range'
  | 'not-meshed'
  | 'distrusted'
  | 'stale-pose'
  | 'unchecked'
  | 'out-of-reach';
