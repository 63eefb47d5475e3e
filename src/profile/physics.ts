import { clamp } from '../common';
import { atoi, ServerRule } from '../q3proto';
import { type Physics, STOCK_RULES, type StockRules } from '../movement';
import { type Game, isStock } from './games';
import type { ServerSettings } from './settings';

const DMFLAG_NO_STRAFE_JUMPS = 128;
/** No footsteps, and OpenArena's instant change of weapons. */
const DMFLAGS_OF_OTHER_RULES = 32 | 64;

export function physicsOf(family: Game['family'], { serverinfo, systeminfo }: ServerSettings): Physics {
  const openArena = family === 'openarena';
  const sliceMs = clamp(atoi(systeminfo('pmove_msec')), ServerRule.fixedSliceMs.least, ServerRule.fixedSliceMs.most);
  return {
    snapVelocity: !openArena || atoi(systeminfo('pmove_float')) === 0,
    fixedMs: atoi(systeminfo('pmove_fixed')) === 0 ? undefined : sliceMs,
    directAcceleration: openArena && (atoi(serverinfo('dmflags')) & DMFLAG_NO_STRAFE_JUMPS) !== 0,
    synchronous: atoi(systeminfo('g_synchronousClients')) !== 0,
  };
}

export function stockRulesOf(family: Game['family'], settings: ServerSettings): StockRules | undefined {
  const { serverinfo } = settings;
  if (!isStock(settings) || atoi(serverinfo('dmflags')) & DMFLAGS_OF_OTHER_RULES) return undefined;
  if (family === 'openarena') return STOCK_RULES.openarena;
  return /^missionpack$/i.test(serverinfo('gamename')) ? STOCK_RULES.missionpack : STOCK_RULES.baseq3;
}
