// The structures that engine and game share, as they lie in a program's memory. A field is 4 bytes, a vector 12.

import type { Trace } from '../bsp';
import { Limit, type PlayerState, type Usercmd } from '../q3proto';
import { Cost } from './limits';
import type { Memory } from './memory';
import type { FrameInput } from './types';

export const PLAYERSTATE_BYTES = 468;
export const PlayerStateAt = { commandTime: 0, speed: 52, clientNum: 140 } as const;
const SnapshotAt = { ps: 44, entityCount: 512, commandSequence: 53768 } as const;

export function writeUsercmd(memory: Memory, at: number, usercmd: Usercmd): void {
  const { serverTime, angles, buttons, weapon, forwardmove, rightmove, upmove } = usercmd;
  const bytes = (weapon & 255) | ((forwardmove & 255) << 8) | ((rightmove & 255) << 16) | (upmove << 24);
  memory.setInts(at, [serverTime, angles[0], angles[1], angles[2], buttons, bytes]);
}

/** Fields that do not travel are zero, as in the game's snapshots. */
export function writePlayerState(memory: Memory, at: number, ps: PlayerState): void {
  memory.setInts(at, [ps.commandTime, ps.pm_type, ps.bobCycle, ps.pm_flags, ps.pm_time]);
  memory.setVector(at + 20, ps.origin);
  memory.setVector(at + 32, ps.velocity);
  memory.setInts(at + 44, [ps.weaponTime, ps.gravity, ps.speed]);
  memory.setInts(at + 56, ps.delta_angles);
  memory.setInts(at + 68, [ps.groundEntityNum, ps.legsTimer, ps.legsAnim, ps.torsoTimer, ps.torsoAnim, ps.movementDir]);
  memory.setVector(at + 92, ps.grapplePoint);
  memory.setInts(at + 104, [ps.eFlags, ps.eventSequence]);
  memory.setInts(at + 112, ps.events);
  memory.setInts(at + 120, ps.eventParms);
  memory.setInts(at + 128, [ps.externalEvent, ps.externalEventParm, 0, ps.clientNum, ps.weapon, ps.weaponstate]);
  memory.setVector(at + 152, ps.viewangles);
  memory.setInts(at + 164, [ps.viewheight, ps.damageEvent, ps.damageYaw, ps.damagePitch, ps.damageCount]);
  memory.setInts(at + 184, ps.stats);
  memory.setInts(at + 248, ps.persistant);
  memory.setInts(at + 312, ps.powerups);
  memory.setInts(at + 376, ps.ammo);
  memory.setInts(at + 440, [ps.generic1, ps.loopSound, ps.jumppad_ent, 0, 0, 0, 0]);
}

export function readPlayerState(memory: Memory, at: number): PlayerState {
  const int = (offset: number): number => memory.int(at + offset);
  const sixteen = (offset: number): number[] => {
    const values = [];
    for (let i = 0; i < 16; i++) values.push(int(offset + 4 * i));
    return values;
  };
  return {
    commandTime: int(0),
    pm_type: int(4),
    pm_flags: int(12),
    pm_time: int(16),
    bobCycle: int(8),
    origin: memory.vector(at + 20),
    velocity: memory.vector(at + 32),
    weaponTime: int(44),
    gravity: int(48),
    speed: int(52),
    delta_angles: [int(56), int(60), int(64)],
    groundEntityNum: int(68),
    legsTimer: int(72),
    legsAnim: int(76),
    torsoTimer: int(80),
    torsoAnim: int(84),
    movementDir: int(88),
    grapplePoint: memory.vector(at + 92),
    eFlags: int(104),
    eventSequence: int(108),
    events: [int(112), int(116)],
    eventParms: [int(120), int(124)],
    externalEvent: int(128),
    externalEventParm: int(132),
    clientNum: int(140),
    weapon: int(144),
    weaponstate: int(148),
    viewangles: memory.vector(at + 152),
    viewheight: int(164),
    damageEvent: int(168),
    damageYaw: int(172),
    damagePitch: int(176),
    damageCount: int(180),
    stats: sixteen(184),
    persistant: sixteen(248),
    ammo: sixteen(376),
    powerups: sixteen(312),
    generic1: int(440),
    loopSound: int(444),
    jumppad_ent: int(448),
  };
}

/** Without entities: they have no bearing on a mod's settings, and would make a frame cost more in a crowd. */
export function writeSnapshot(
  memory: Memory,
  at: number,
  snapshot: FrameInput['snapshot'],
  commandSequence: number,
): void {
  memory.burn(PLAYERSTATE_BYTES * Cost.byteOfText);
  memory.setInts(at, [snapshot.snapFlags, 0, snapshot.serverTime]);
  writePlayerState(memory, at + SnapshotAt.ps, snapshot.ps);
  memory.setInt(at + SnapshotAt.entityCount, 0);
  memory.setInt(at + SnapshotAt.commandSequence, commandSequence);
}

/** 1024 offsets, the text, and how much of that is used. */
export function writeGamestate(memory: Memory, at: number, configstrings: readonly string[]): void {
  const textAt = at + 4 * Limit.configstrings;
  memory.burn(Limit.gamestateChars * Cost.byteOfText);
  memory.setText(textAt, 1, '');
  let used = 1;
  configstrings.forEach((text, index) => {
    const kept = text !== '' && used + text.length < Limit.gamestateChars;
    memory.setInt(at + 4 * index, kept ? used : 0);
    if (!kept) return;
    memory.setText(textAt + used, text.length + 1, text);
    used += text.length + 1;
  });
  memory.setInt(textAt + Limit.gamestateChars, used);
}

/** Movement has no use for the plane's distance and type. */
export function writeTrace(memory: Memory, at: number, trace: Trace, entityNum: number): void {
  memory.setInts(at, [Number(trace.allsolid), Number(trace.startsolid)]);
  memory.setFloat(at + 8, trace.fraction);
  memory.setVector(at + 12, trace.endpos);
  memory.setVector(at + 24, trace.normal);
  memory.setInts(at + 36, [0, 0, trace.surfaceFlags, trace.contents, entityNum]);
}
