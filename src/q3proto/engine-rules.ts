// Times and counts that the engines' behaviour dictates. What we tuned stands beside its use, with its reason.

export const ClientRule = {
  /** `cl_timeout` */
  timeoutMs: 200_000,
  /** It times its ping by so many of its last packets, and Quake3e takes the median of as many snapshots. */
  pingSamples: 32,
  maxPackets: { stock: 30, most: 125 },
  maxPacketDup: 5,
  maxTimeNudgeMs: 30,
  /** Quake3e sends a datagram again at most so often. */
  maxRepeats: 2,
} as const;

/** How a client sets its clock by each snapshot. */
export const ClockRule = {
  /** A larger error sets the clock. */
  resetMs: 500,
  /** A larger error is halved. A smaller one is nudged. */
  halveMs: 100,
  nudgeMs: { back: -2, on: 1 },
  /** A frame that draws this close to the newest snapshot has run out of them, and is nudged back. */
  marginMs: 5,
} as const;

export const ServerRule = {
  /** At the stock `sv_fps`. */
  frameMs: 50,
  /** `sv_floodProtect` discards a game command that follows any other within this. */
  floodMs: 1000,
  /** A usercmd's time is moved to within these of the server's own. */
  usercmdAheadMs: 200,
  usercmdBehindMs: 1000,
  /** The range of `pmove_msec`. */
  fixedSliceMs: { least: 8, most: 33 },
} as const;
