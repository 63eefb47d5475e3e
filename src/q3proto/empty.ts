// The all-zero records that deltas start from.

import type { Vec3 } from '../common';
import type { EntityState, PlayerState, Trajectory, Usercmd } from './types';

const ZERO: Vec3 = [0, 0, 0];
const ZEROS: readonly number[] = Array.from({ length: 16 }, () => 0);

const EMPTY_TRAJECTORY: Trajectory = {
  trType: 0,
  trTime: 0,
  trDuration: 0,
  trBase: ZERO,
  trDelta: ZERO,
};

export const EMPTY_ENTITY: EntityState = {
  number: 0,
  eType: 0,
  eFlags: 0,
  pos: EMPTY_TRAJECTORY,
  apos: EMPTY_TRAJECTORY,
  time: 0,
  time2: 0,
  origin: ZERO,
  origin2: ZERO,
  angles: ZERO,
  angles2: ZERO,
  otherEntityNum: 0,
  otherEntityNum2: 0,
  groundEntityNum: 0,
  constantLight: 0,
  loopSound: 0,
  modelindex: 0,
  modelindex2: 0,
  clientNum: 0,
  frame: 0,
  solid: 0,
  event: 0,
  eventParm: 0,
  powerups: 0,
  weapon: 0,
  legsAnim: 0,
  torsoAnim: 0,
  generic1: 0,
};

export const EMPTY_PLAYERSTATE: PlayerState = {
  commandTime: 0,
  pm_type: 0,
  pm_flags: 0,
  pm_time: 0,
  bobCycle: 0,
  origin: ZERO,
  velocity: ZERO,
  weaponTime: 0,
  gravity: 0,
  speed: 0,
  delta_angles: ZERO,
  groundEntityNum: 0,
  legsTimer: 0,
  legsAnim: 0,
  torsoTimer: 0,
  torsoAnim: 0,
  movementDir: 0,
  grapplePoint: ZERO,
  eFlags: 0,
  eventSequence: 0,
  events: [0, 0],
  eventParms: [0, 0],
  externalEvent: 0,
  externalEventParm: 0,
  clientNum: 0,
  weapon: 0,
  weaponstate: 0,
  viewangles: ZERO,
  viewheight: 0,
  damageEvent: 0,
  damageYaw: 0,
  damagePitch: 0,
  damageCount: 0,
  stats: ZEROS,
  persistant: ZEROS,
  ammo: ZEROS,
  powerups: ZEROS,
  generic1: 0,
  loopSound: 0,
  jumppad_ent: 0,
};

export const EMPTY_USERCMD: Usercmd = {
  serverTime: 0,
  angles: ZERO,
  forwardmove: 0,
  rightmove: 0,
  upmove: 0,
  buttons: 0,
  weapon: 0,
};
