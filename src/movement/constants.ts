// Numbers that the game code dictates.

import { Contents } from '../bsp';
import { PmFlag } from '../q3proto';

/** The flags that last as long as `pm_time` runs. */
export const TIMER_FLAGS = PmFlag.TIME_LAND | PmFlag.TIME_KNOCKBACK | PmFlag.TIME_WATERJUMP;

export const Impact = { BULLET_HIT: 48, MISSILE_HIT: 50, MISSILE_MISS: 51, MISSILE_MISS_METAL: 52 } as const;
export const Powerup = { HASTE: 3, REGENERATION: 5, FLIGHT: 6, INVULNERABILITY: 14 } as const;

export const PERS_SPAWN_COUNT = 4;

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

/** Below this, a player who presses no key stands. */
export const RESTING_SPEED = 5;
