import type { PlayerState } from '../q3proto';

export type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };

/**
 * Spelt out, because each predicted state is a copy of the one before, and V8 gives a spread of a spread a new hidden
 * class. The order is that of decoded playerstates, so that both kinds share theirs.
 */
export function copyPlayerState(from: PlayerState): Mutable<PlayerState> {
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
