import type { Vec3 } from '../common';
import type { EntityState, Gamestate, PlayerState, Snapshot, Usercmd } from '../q3proto';

/** Whose client game module to imitate. */
export type Game = 'openarena' | 'baseq3';

export interface DrawnEntity {
  readonly state: EntityState;
  readonly origin: Vec3;
  readonly angles: Vec3;
}

export type GameEvent =
  /** `event` is without its counter bits. `origin` is where the sound plays. */
  | { readonly kind: 'entity'; readonly event: number; readonly entity: EntityState; readonly origin: Vec3 }
  | { readonly kind: 'own'; readonly event: number; readonly parm: number }
  | { readonly kind: 'damage' | 'respawn' | 'hit' | 'reward' };

/** What is on the screen, and what is heard, in one frame. */
export interface Frame {
  readonly now: number;
  /** Render time on the server's clock. */
  readonly time: number;
  /** The player: predicted if the map is at hand, else as the server last had them. */
  readonly ps: PlayerState;
  /** How far this frame's prediction corrects the last frame's, in units. `cg_showmiss` reports those over 0.1. */
  readonly predictionError: number;
  readonly entities: readonly DrawnEntity[];
  readonly events: readonly GameEvent[];
  /** No snapshot lies ahead of `time`, so other players are frozen or extrapolated. */
  readonly starved: boolean;
}

/** The state of keys and mouse. A key that is left out is up; an angle or weapon that is left out stays. */
export interface Input {
  /** Each from -127 to 127. */
  readonly forward?: number;
  readonly right?: number;
  readonly up?: number;
  /** The view in the world, in degrees. Positive pitch is down. */
  readonly pitch?: number;
  readonly yaw?: number;
  readonly buttons?: number;
  readonly weapon?: number;
  /** Reliable commands, such as `say hello`. */
  readonly commands?: readonly string[];
}

/** Sees each frame. Its answer goes into the next usercmd, which bears this frame's time, as a person's would. */
export type Script = (frame: Frame) => Input;

export type PlayerStatus =
  'connecting' | 'connected' | 'downloading' | 'loading' | 'primed' | 'active' | 'left' | 'dropped';

export interface PlayerOutput {
  send(datagram: Buffer): void;
  frame?(frame: Frame): void;
  /** The usercmds of each packet, repeats included. */
  usercmds?(usercmds: readonly Usercmd[], now: number): void;
  /** Each snapshot as it is read, inactive ones too. */
  snapshot?(snapshot: Snapshot, now: number): void;
  gamestate?(gamestate: Gamestate, now: number): void;
  downloaded?(file: Buffer): void;
  /** Each server command as it is executed. */
  command?(text: string): void;
}

/** Something over which the real client would end the connection. */
export class Drop extends Error {}
