// What travels on the wire, under Quake's own field names. Values are immutable, so a snapshot shares
// every unchanged entity with its delta base. Text is latin1, one character for each byte.

import type { Vec3 } from '../common/vector';

export interface Trajectory {
  readonly trType: number;
  readonly trTime: number;
  readonly trDuration: number;
  readonly trBase: Vec3;
  readonly trDelta: Vec3;
}

export interface EntityState {
  readonly number: number;
  readonly eType: number;
  readonly eFlags: number;
  readonly pos: Trajectory;
  readonly apos: Trajectory;
  readonly time: number;
  readonly time2: number;
  readonly origin: Vec3;
  readonly origin2: Vec3;
  readonly angles: Vec3;
  readonly angles2: Vec3;
  readonly otherEntityNum: number;
  readonly otherEntityNum2: number;
  readonly groundEntityNum: number;
  readonly constantLight: number;
  readonly loopSound: number;
  readonly modelindex: number;
  readonly modelindex2: number;
  readonly clientNum: number;
  readonly frame: number;
  readonly solid: number;
  readonly event: number;
  readonly eventParm: number;
  readonly powerups: number;
  readonly weapon: number;
  readonly legsAnim: number;
  readonly torsoAnim: number;
  readonly generic1: number;
}

export interface PlayerState {
  readonly commandTime: number;
  readonly pm_type: number;
  readonly pm_flags: number;
  readonly pm_time: number;
  readonly bobCycle: number;
  readonly origin: Vec3;
  readonly velocity: Vec3;
  readonly weaponTime: number;
  readonly gravity: number;
  readonly speed: number;
  readonly delta_angles: Vec3;
  readonly groundEntityNum: number;
  readonly legsTimer: number;
  readonly legsAnim: number;
  readonly torsoTimer: number;
  readonly torsoAnim: number;
  readonly movementDir: number;
  readonly grapplePoint: Vec3;
  readonly eFlags: number;
  readonly eventSequence: number;
  readonly events: readonly [number, number];
  readonly eventParms: readonly [number, number];
  readonly externalEvent: number;
  readonly externalEventParm: number;
  readonly clientNum: number;
  readonly weapon: number;
  readonly weaponstate: number;
  readonly viewangles: Vec3;
  readonly viewheight: number;
  readonly damageEvent: number;
  readonly damageYaw: number;
  readonly damagePitch: number;
  readonly damageCount: number;
  readonly stats: readonly number[];
  readonly persistant: readonly number[];
  readonly ammo: readonly number[];
  readonly powerups: readonly number[];
  readonly generic1: number;
  readonly loopSound: number;
  readonly jumppad_ent: number;
}

export interface Usercmd {
  readonly serverTime: number;
  /** Pitch, yaw and roll in 1/65536 of a turn. */
  readonly angles: Vec3;
  readonly forwardmove: number;
  readonly rightmove: number;
  readonly upmove: number;
  readonly buttons: number;
  readonly weapon: number;
}

export interface Snapshot {
  readonly serverTime: number;
  readonly snapFlags: number;
  readonly areamask: Uint8Array;
  readonly ps: PlayerState;
  /** In ascending order of `number`. */
  readonly entities: readonly EntityState[];
}

export interface Gamestate {
  readonly serverCommandSequence: number;
  readonly configstrings: ReadonlyMap<number, string>;
  readonly baselines: ReadonlyMap<number, EntityState>;
  readonly clientNum: number;
  readonly checksumFeed: number;
}

export interface ReliableCommand {
  readonly number: number;
  readonly text: string;
}

export type Download =
  /** `fileSize` comes with a file's first block only. */
  | { readonly block: number; readonly fileSize?: number; readonly data: Uint8Array }
  | { readonly block: 0; readonly error: string };

interface Voice {
  readonly codec: 'speex' | 'opus';
  readonly generation: number;
  readonly sequence: number;
  readonly frames: number;
  readonly flags: number;
  readonly data: Uint8Array;
}

export interface ServerVoice extends Voice {
  readonly sender: number;
}

export interface ClientVoice extends Voice {
  readonly recipients: Uint8Array;
}

/** Written in this order: commands, gamestate, snapshot, downloads, voice. */
export interface ServerMessage {
  readonly commandAck: number;
  readonly commands: readonly ReliableCommand[];
  readonly gamestate?: Gamestate;
  /** Absent also when the message held a snapshot whose delta base is gone. */
  readonly snapshot?: Snapshot;
  readonly downloads: readonly Download[];
  readonly voice: readonly ServerVoice[];
}

export interface ClientMessage {
  readonly serverId: number;
  readonly messageAck: number;
  readonly commandAck: number;
  readonly commands: readonly ReliableCommand[];
  readonly voice: readonly ClientVoice[];
  /** Oldest first. Empty when the message has no move. */
  readonly usercmds: readonly Usercmd[];
  /** The move asks for a snapshot without a delta base. */
  readonly noDelta: boolean;
}

export type Framing = 'legacy' | 'checksum';
