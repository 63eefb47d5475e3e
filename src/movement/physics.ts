/** The server's settings that change how a player moves. */
export interface Physics {
  /** Velocity is rounded to whole units after each slice: always in baseq3, in OpenArena without `pmove_float`. */
  readonly snapVelocity: boolean;
  /** The length of every slice under `pmove_fixed`. */
  readonly fixedMs: number | undefined;
  /** OpenArena's `dmflags` 128: acceleration pulls straight towards the wished velocity, so no strafe jumps. */
  readonly directAcceleration: boolean;
  /** `g_synchronousClients`: the server runs one usercmd a frame, and nothing can be predicted. */
  readonly synchronous: boolean;
}

/** What a stock game's weapons and events depend on. */
export interface StockRules {
  readonly hasRunes: boolean;
  /** A weapon with this much takes none away. */
  readonly endlessAmmo: number;
}

export const STOCK_RULES = {
  baseq3: { hasRunes: false, endlessAmmo: Infinity },
  missionpack: { hasRunes: true, endlessAmmo: Infinity },
  openarena: { hasRunes: true, endlessAmmo: 999 },
} as const satisfies Record<string, StockRules>;
