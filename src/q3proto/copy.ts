// Shallow copies, spelt out because V8 gives a spread of a spread a new hidden class. Along a chain of deltas that
// would make every use of these records megamorphic.

import type { EntityState, PlayerState, Trajectory, Usercmd } from './types';

export type Draft<T> = { -readonly [Key in keyof T]: T[Key] };

export function copyVector(from: readonly number[]): number[] {
  return from.length === 3 ? [from[0], from[1], from[2]] : from.slice();
}

export function copyTrajectory(from: Trajectory): Draft<Trajectory> {
  return {
    trType: from.trType,
    trTime: from.trTime,
    trDuration: from.trDuration,
    trBase: from.trBase,
    trDelta: from.trDelta,
  };
}

export function copyEntity(from: EntityState): Draft<EntityState> {
  return {
    number: from.number,
    eType: from.eType,
    eFlags: from.eFlags,
    pos: from.pos,
    apos: from.apos,
    time: from.time,
    time2: from.time2,
    origin: from.origin,
    origin2: from.origin2,
    angles: from.angles,
    angles2: from.angles2,
    otherEntityNum: from.otherEntityNum,
    otherEntityNum2: from.otherEntityNum2,
    groundEntityNum: from.groundEntityNum,
    constantLight: from.constantLight,
    loopSound: from.loopSound,
    modelindex: from.modelindex,
    modelindex2: from.modelindex2,
    clientNum: from.clientNum,
    frame: from.frame,
    solid: from.solid,
    event: from.event,
    eventParm: from.eventParm,
    powerups: from.powerups,
    weapon: from.weapon,
    legsAnim: from.legsAnim,
    torsoAnim: from.torsoAnim,
    generic1: from.generic1,
  };
}

export function copyPlayerState(from: PlayerState): Draft<PlayerState> {
  return {
    commandTime: from.commandTime,
    pm_type: from.pm_type,
    pm_flags: from.pm_flags,
    pm_time: from.pm_time,
    bobCycle: from.bobCycle,
    origin: from.origin,
    velocity: from.velocity,
    weaponTime: from.weaponTime,
    gravity: from.gravity,
    speed: from.speed,
    delta_angles: from.delta_angles,
    groundEntityNum: from.groundEntityNum,
    legsTimer: from.legsTimer,
    legsAnim: from.legsAnim,
    torsoTimer: from.torsoTimer,
    torsoAnim: from.torsoAnim,
    movementDir: from.movementDir,
    grapplePoint: from.grapplePoint,
    eFlags: from.eFlags,
    eventSequence: from.eventSequence,
    events: from.events,
    eventParms: from.eventParms,
    externalEvent: from.externalEvent,
    externalEventParm: from.externalEventParm,
    clientNum: from.clientNum,
    weapon: from.weapon,
    weaponstate: from.weaponstate,
    viewangles: from.viewangles,
    viewheight: from.viewheight,
    damageEvent: from.damageEvent,
    damageYaw: from.damageYaw,
    damagePitch: from.damagePitch,
    damageCount: from.damageCount,
    stats: from.stats,
    persistant: from.persistant,
    ammo: from.ammo,
    powerups: from.powerups,
    generic1: from.generic1,
    loopSound: from.loopSound,
    jumppad_ent: from.jumppad_ent,
  };
}

export function copyUsercmd(from: Usercmd): Draft<Usercmd> {
  return {
    serverTime: from.serverTime,
    angles: from.angles,
    forwardmove: from.forwardmove,
    rightmove: from.rightmove,
    upmove: from.upmove,
    buttons: from.buttons,
    weapon: from.weapon,
  };
}
