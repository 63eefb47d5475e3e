import { clamp } from '../common';
import { atoi, ServerRule } from '../q3proto';
import type { Physics } from '../movement';
import type { Game } from './games';
import type { ServerSettings } from './settings';

const DMFLAG_NO_STRAFE_JUMPS = 128;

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
