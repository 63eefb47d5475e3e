import type { Random, Vec3 } from '../common';
import { type Frame, randomInput, respawning, type Script, strafe } from '../player';
import { Button, EntityFlag, EntityType, Limit } from '../q3proto';
import { tourist } from '../sim';
import { boolean, finite, numberIn, objectOf } from './checks';
import type { ScriptFrame, ScriptInput, SimulatedPlayerOptions } from './types';

export const SCRIPT_NAMES = ['stand', 'strafe', 'roam'] as const;
const KEY = 127;

const key = numberIn(-1, 1);
const checkInput = objectOf<ScriptInput>({
  forward: key,
  right: key,
  up: key,
  yaw: finite,
  pitch: finite,
  fire: boolean,
});

export interface ScriptSetting {
  readonly random: Random;
  /** Only there do we know the way. */
  readonly onArena: boolean;
  readonly now: () => number;
}

export function scriptOf({ script = 'roam' }: SimulatedPlayerOptions, { random, onArena, now }: ScriptSetting): Script {
  if (script === 'stand') return respawning(() => ({}));
  if (script === 'strafe') return respawning(strafe(random));
  if (script === 'roam') return onArena ? tourist(random) : randomInput(random);
  return respawning((frame) => {
    const input = script({ timeMs: now(), ...playersOf(frame) });
    checkInput(input, "the script's answer");
    const [forward, right, up] = [input.forward, input.right, input.up].map((share = 0) => Math.round(KEY * share));
    return { forward, right, up, yaw: input.yaw, pitch: input.pitch, buttons: input.fire ? Button.ATTACK : 0 };
  });
}

/** Copies, as a script may write to what it is given. */
function playersOf({ ps, entities }: Frame): Pick<ScriptFrame, 'self' | 'others'> {
  const player = (clientNum: number, origin: Vec3, velocity: Vec3, viewAngles: Vec3): ScriptFrame['self'] => ({
    clientNum,
    origin: [...origin],
    velocity: [...velocity],
    viewAngles: [...viewAngles],
  });
  const others = entities.filter(
    ({ state }) =>
      state.eType === EntityType.PLAYER && state.number < Limit.clients && !(state.eFlags & EntityFlag.DEAD),
  );
  return {
    self: player(ps.clientNum, ps.origin, ps.velocity, ps.viewangles),
    others: others.map(({ state, origin, angles }) => player(state.number, origin, state.pos.trDelta, angles)),
  };
}
