// The API's own types. src/index.ts exports every one of them, so each is a promise.

import type { Vec3 } from '../common/vector';

export interface Player {
  readonly clientNum: number;
  /** As the server sent it: with colour codes, and not safe to print. */
  readonly name: string;
  readonly origin: Vec3;
  readonly velocity: Vec3;
  /** Pitch, yaw and roll in degrees. */
  readonly viewAngles: Vec3;
}

export interface MapCells {
  /** Cells are the clusters of the map's PVS, numbered from 0. */
  readonly cellCount: number;
  /** -1 in solid and outside the map. */
  cellAt(point: Vec3): number;
  /** Symmetric. An unknown cell sees everything, as does each cell of a map without visibility data. */
  sees(a: number, b: number): boolean;
  /** The frontier that two sidecars would agree on. Undefined if the cells see each other. */
  frontier(a: number, b: number): Frontier | undefined;
}

export interface QuakeMap extends MapCells {
  /** The file that it was read from, and after `!` its name in a pk3. */
  readonly source: string;
}

/** No cell of one set sees any cell of the other. */
export interface Frontier {
  readonly a: ReadonlySet<number>;
  readonly b: ReadonlySet<number>;
}

/** How late one player sees another. A figure that could not be measured is null. */
export interface Lag {
  /** The time shift that best aligns the track on the watcher's screen with that on the mover's own. */
  readonly displayLagMs: number | null;
  /** From a change of the mover's keys to the first frame drawn from data that shows it. */
  readonly reactionMs: number | null;
  /** The share of frames that freeze or jump, from 0 to 1. */
  readonly badShare: number | null;
}

/** Two players by their client numbers, and by their names without colour codes or control characters. */
export interface Pair {
  readonly watcher: number;
  readonly mover: number;
  readonly watcherName: string;
  readonly moverName: string;
}

export interface PairLag extends Pair, Lag {}

/** A player as their own screen last had them. */
export interface FilteredPlayer extends Omit<Player, 'name'> {
  /** That of the eye. */
  readonly cell: number;
}

/** Whether the sender's position of this frame goes to the receiver. */
export type InterestFilter = (frame: {
  readonly sender: FilteredPlayer;
  readonly receiver: FilteredPlayer;
  readonly map: MapCells;
  /** Virtual, since the match began. */
  readonly timeMs: number;
}) => boolean;

export interface MeshOptions {
  /** One way between any two sidecars, 0 to 1000. Default 5. */
  readonly peerDelayMs?: number;
  /** Each packet's delay on that way is drawn evenly from `peerDelayMs` ± this, and is never below 0. */
  readonly jitterMs?: number;
  /** Of the packets on that way, 0 to 100. */
  readonly lossPercent?: number;
  /** Default `frontier`, as in a live match. */
  readonly filter?: 'frontier' | 'pvs' | 'broadcast' | InterestFilter;
  /** The moment at which peers are drawn. Default `balanced`. */
  readonly view?: 'balanced' | 'aim' | 'fresh';
  /** The most that a sidecar sends in any second. Default 1000. */
  readonly maxUploadKbit?: number;
  /** Equal options give equal results. Default 1. */
  readonly seed?: number | string;
  /** Folders to search for maps before the game's usual ones. */
  readonly gamePaths?: readonly string[];
}

/** What one player's sidecar did. Without one, its counts are 0. */
export interface SidecarCounts {
  readonly name: string;
  readonly sidecar: boolean;
  /** From the server. */
  readonly realSnapshots: number;
  readonly insertedSnapshots: number;
  readonly meshPacketsSent: number;
  /** Of UDP payload. */
  readonly meshBytesSent: number;
  /** Positions that the filter made unnecessary. */
  readonly meshPacketsSaved: number;
  /** The player's frames, times the linked peers whose cell saw the player's. */
  readonly framesInSight: number;
  /** Those of them in which the filter left that peer out. */
  readonly framesLeftOut: number;
}

export interface ReplayOptions extends MeshOptions {
  /** The client numbers of those who play without a sidecar. */
  readonly plain?: readonly number[];
}

export interface ReplayedPlayer extends SidecarCounts {
  /** Null if it never got into the game. */
  readonly clientNum: number | null;
  /** Breaches of the rules between game and server, and the first few of them. */
  readonly violations: number;
  readonly firstViolations: readonly { readonly rule: string; readonly detail: string }[];
}

export interface ReplayedPair extends Pair {
  /** As it was captured. */
  readonly plain: Lag;
  /** As it was replayed. */
  readonly meshed: Lag;
}

export interface ReplayResult {
  /** In the order in which they began. */
  readonly connections: readonly ReplayedPlayer[];
  /** Those in which the watcher saw the mover move. */
  readonly pairs: readonly ReplayedPair[];
  readonly warnings: readonly string[];
}

/** What a scripted player has on the screen in one frame. */
export interface ScriptFrame {
  /** Virtual, since the match began. */
  readonly timeMs: number;
  readonly self: Omit<Player, 'name'>;
  /** The living players in its snapshots, where they are drawn. A wall may hide them. */
  readonly others: readonly Omit<Player, 'name'>[];
}

/** A key that is left out is up, and an angle that is left out stays. */
export interface ScriptInput {
  /** Each from -1 to 1. Up jumps, and down ducks. */
  readonly forward?: number;
  readonly right?: number;
  readonly up?: number;
  /** In degrees. Yaw 0 faces +x and 90 faces +y. Positive pitch is down. */
  readonly yaw?: number;
  readonly pitch?: number;
  /** A rocket. */
  readonly fire?: boolean;
}

export interface SimulatedPlayerOptions {
  /** Default `player0`, `player1` and so on. */
  readonly name?: string;
  /** Default true. */
  readonly sidecar?: boolean;
  /** One way. Default 25. */
  readonly serverDelayMs?: number;
  /** Default 125. */
  readonly fps?: number;
  /** Where it spawns. Default: one of the map's spawn points. */
  readonly start?: { readonly origin: Vec3; readonly yaw: number };
  /** Default `roam`. */
  readonly script?: 'stand' | 'strafe' | 'roam' | ((frame: ScriptFrame) => ScriptInput);
}

export interface SimulationOptions extends MeshOptions {
  /** 1 to 64. They get their client numbers in this order. */
  readonly players: readonly SimulatedPlayerOptions[];
  /** How long they play, once all have joined and settled. Default 20. */
  readonly seconds?: number;
  /** As `loadMap` takes it. Default: the bundled arena. */
  readonly map?: string;
}

export interface SimulatedPlayer extends SidecarCounts {
  readonly clientNum: number;
}

export interface SimulationResult {
  readonly connections: readonly SimulatedPlayer[];
  /** Those in which the watcher saw the mover move. */
  readonly pairs: readonly PairLag[];
}
