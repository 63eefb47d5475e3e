// Numbers that the game code dictates. This folder takes only types from q3proto, so it names the few
// protocol values that it needs itself.

import { Contents } from '../bsp';

export const PmType = { NORMAL: 0, NOCLIP: 1, SPECTATOR: 2, DEAD: 3, FREEZE: 4, INTERMISSION: 5 } as const;

export const PmFlag = {
  DUCKED: 1,
  JUMP_HELD: 2,
  LAND: 32,
  KNOCKBACK: 64,
  WATERJUMP: 256,
  RESPAWNED: 512,
  GRAPPLE: 2048,
  FOLLOW: 4096,
  INVULEXPAND: 16384,
} as const;

/** The flags that last as long as `pm_time` runs. */
export const TIMER_FLAGS = PmFlag.LAND | PmFlag.KNOCKBACK | PmFlag.WATERJUMP;

export const Button = { ATTACK: 1, TALK: 2, USE: 4 } as const;
export const EntityType = { JUMP_PAD: 8, TELEPORTER: 9, EVENTS: 13 } as const;
export const Impact = { BULLET_HIT: 48, MISSILE_HIT: 50, MISSILE_MISS: 51, MISSILE_MISS_METAL: 52 } as const;
export const TrType = { LINEAR: 2, LINEAR_STOP: 3, SINE: 4, GRAVITY: 5 } as const;
export const Powerup = { FLIGHT: 6, INVULNERABILITY: 14 } as const;

export const STAT_HEALTH = 0;
export const PERS_SPAWN_COUNT = 4;
export const TELEPORT_BIT = 4;
export const SERVERCOUNT_BIT = 4;
export const SOLID_BMODEL = 0xffffff;
export const ENTITYNUM_WORLD = 1022;
export const ENTITYNUM_NONE = 1023;

export const Mask = {
  LIVING: Contents.SOLID | Contents.PLAYERCLIP | Contents.BODY,
  BODILESS: Contents.SOLID | Contents.PLAYERCLIP,
  LIQUID: Contents.LAVA | Contents.SLIME | Contents.WATER,
  ALL: -1,
} as const;

/** The least z of a normal that a player can stand on. */
export const WALKABLE = Math.fround(0.7);

/** The least `upmove` that counts as the jump key. */
export const JUMP_INPUT = 10;
