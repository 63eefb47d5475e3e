// Numbers that Quake dictates. baseq3 and OpenArena agree on all of them.

export const Limit = {
  messageBytes: 16384,
  fragmentBytes: 1300,
  snapshotRing: 32,
  reliableRing: 64,
  usercmdRing: 64,
  usercmdsPerPacket: 32,
  entitiesPerSnapshot: 256,
  entities: 1024,
  clients: 64,
  configstrings: 1024,
  gamestateChars: 16000,
  stringChars: 1023,
  bigStringChars: 8191,
  infoChars: 1023,
  areamaskBytes: 32,
  eventValidMs: 300,
} as const;

export const ENTITYNUM_NONE = 1023;
export const ENTITYNUM_WORLD = 1022;
/** The `solid` of an entity that collides as its inline model. */
export const SOLID_BMODEL = 0xffffff;

export const Configstring = {
  SERVERINFO: 0,
  SYSTEMINFO: 1,
  MESSAGE: 3,
  MOTD: 4,
  WARMUP: 5,
  GAME_VERSION: 20,
  LEVEL_START_TIME: 21,
  INTERMISSION: 22,
  ITEMS: 27,
  MODELS: 32,
  SOUNDS: 288,
  PLAYERS: 544,
  LOCATIONS: 608,
} as const;

export const TrType = {
  STATIONARY: 0,
  INTERPOLATE: 1,
  LINEAR: 2,
  LINEAR_STOP: 3,
  SINE: 4,
  GRAVITY: 5,
} as const;

export const EntityType = {
  GENERAL: 0,
  PLAYER: 1,
  ITEM: 2,
  MISSILE: 3,
  MOVER: 4,
  BEAM: 5,
  PORTAL: 6,
  SPEAKER: 7,
  PUSH_TRIGGER: 8,
  TELEPORT_TRIGGER: 9,
  INVISIBLE: 10,
  GRAPPLE: 11,
  TEAM: 12,
  EVENTS: 13,
} as const;

export const EntityFlag = {
  DEAD: 0x1,
  TICKING: 0x2,
  TELEPORT_BIT: 0x4,
  AWARD_EXCELLENT: 0x8,
  PLAYER_EVENT: 0x10,
  BOUNCE: 0x10,
  BOUNCE_HALF: 0x20,
  AWARD_GAUNTLET: 0x40,
  NODRAW: 0x80,
  FIRING: 0x100,
  KAMIKAZE: 0x200,
  MOVER_STOP: 0x400,
  AWARD_CAP: 0x800,
  TALK: 0x1000,
  CONNECTION: 0x2000,
  VOTED: 0x4000,
  AWARD_IMPRESSIVE: 0x8000,
  AWARD_DEFEND: 0x10000,
  AWARD_ASSIST: 0x20000,
  AWARD_DENIED: 0x40000,
  TEAMVOTED: 0x80000,
} as const;

export const SnapFlag = {
  RATE_DELAYED: 0x1,
  NOT_ACTIVE: 0x2,
  SERVERCOUNT: 0x4,
} as const;

export const PmType = {
  NORMAL: 0,
  NOCLIP: 1,
  SPECTATOR: 2,
  DEAD: 3,
  FREEZE: 4,
  INTERMISSION: 5,
  SPINTERMISSION: 6,
} as const;

export const PmFlag = {
  DUCKED: 0x1,
  JUMP_HELD: 0x2,
  BACKWARDS_JUMP: 0x8,
  BACKWARDS_RUN: 0x10,
  TIME_LAND: 0x20,
  TIME_KNOCKBACK: 0x40,
  TIME_WATERJUMP: 0x100,
  RESPAWNED: 0x200,
  USE_ITEM_HELD: 0x400,
  GRAPPLE_PULL: 0x800,
  FOLLOW: 0x1000,
  SCOREBOARD: 0x2000,
  INVULEXPAND: 0x4000,
} as const;

export const Button = {
  ATTACK: 0x1,
  TALK: 0x2,
  USE_HOLDABLE: 0x4,
  GESTURE: 0x8,
  WALKING: 0x10,
  AFFIRMATIVE: 0x20,
  NEGATIVE: 0x40,
  GETFLAG: 0x80,
  GUARDBASE: 0x100,
  PATROL: 0x200,
  FOLLOWME: 0x400,
  ANY: 0x800,
} as const;

/** Indexes into `ps.stats`. */
export const Stat = {
  HEALTH: 0,
  HOLDABLE_ITEM: 1,
  WEAPONS: 2,
  ARMOR: 3,
  DEAD_YAW: 4,
  CLIENTS_READY: 5,
  MAX_HEALTH: 6,
} as const;

export const Team = {
  FREE: 0,
  RED: 1,
  BLUE: 2,
  SPECTATOR: 3,
} as const;

/** By the numbers that Quake III and OpenArena share. */
export const Weapon = {
  GAUNTLET: 1,
  MACHINEGUN: 2,
  SHOTGUN: 3,
  ROCKET_LAUNCHER: 5,
  LIGHTNING: 6,
  RAILGUN: 7,
  CHAINGUN: 13,
} as const;

/** The events that a game predicts for its own player. */
export const PlayerEvent = {
  NONE: 0,
  FOOTSTEP: 1,
  FOOTSTEP_METAL: 2,
  SPLASH: 3,
  SWIM: 5,
  /** The first of four, by the step's height. */
  STEP: 6,
  FALL_SHORT: 10,
  FALL_MEDIUM: 11,
  FALL_FAR: 12,
  JUMP_PAD: 13,
  JUMP: 14,
  WATER_TOUCH: 15,
  WATER_LEAVE: 16,
  WATER_UNDER: 17,
  WATER_CLEAR: 18,
  CHANGE_WEAPON: 22,
  FIRE_WEAPON: 23,
} as const;

/** The animations of movement, in `legsAnim`. */
export const Legs = {
  WALK_DUCKED: 13,
  WALK: 14,
  RUN: 15,
  RUN_BACK: 16,
  SWIM: 17,
  JUMP: 18,
  LAND: 19,
  JUMP_BACK: 20,
  LAND_BACK: 21,
  IDLE: 22,
  IDLE_DUCKED: 23,
  BACK_DUCKED: 32,
  WALK_BACK: 33,
  /** Flips when an animation starts, so that the same one can start again. */
  RESTART_BIT: 128,
} as const;
