import { atoi } from '../q3proto';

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

const DMFLAG_NO_STRAFE_JUMPS = 128;

/** Each argument looks up a key of its configstring, and gives '' for one that is absent. */
export function physicsOf(serverinfo: (key: string) => string, systeminfo: (key: string) => string): Physics {
  // Mods of OpenArena change `gamename` but keep this key.
  const openArena = systeminfo('pmove_float') !== '';
  const sliceMs = Math.min(Math.max(atoi(systeminfo('pmove_msec')), 8), 33);
  return {
    snapVelocity: atoi(systeminfo('pmove_float')) === 0,
    fixedMs: atoi(systeminfo('pmove_fixed')) === 0 ? undefined : sliceMs,
    directAcceleration: openArena && (atoi(serverinfo('dmflags')) & DMFLAG_NO_STRAFE_JUMPS) !== 0,
    synchronous: atoi(systeminfo('g_synchronousClients')) !== 0,
  };
}
