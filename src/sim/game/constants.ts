// Numbers that the game code dictates.

import type { Vec3 } from '../../common';

export const Event = {
  TELEPORT_IN: 42,
  TELEPORT_OUT: 43,
  MISSILE_HIT: 50,
  MISSILE_MISS: 51,
  PAIN: 56,
  DEATH: 57,
  OBITUARY: 60,
} as const;

/** Two bits above an event's number tell one occurrence from the next. */
export const counted = (event: number, count: number): number => event | ((count & 3) << 8);

export const Persistant = { SCORE: 0, HITS: 1, TEAM: 3, SPAWN_COUNT: 4 } as const;
export const Animation = {
  DEATH: 0,
  TORSO_STAND: 11,
  LEGS_IDLE: 22,
  TOGGLE: 128,
} as const;

export const ROCKET_LAUNCHER = 5;
export const GRAVITY = 800;
export const RUN_SPEED = 320;
export const VIEW_HEIGHT = 26;

export const PLAYER_MINS: Vec3 = [-15, -15, -24];
export const PLAYER_MAXS: Vec3 = [15, 15, 32];
export const DUCKED_TOP = 16;
