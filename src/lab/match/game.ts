// Facts of the game modules that the scripts need. baseq3 and OpenArena agree on them.

import type { DrawnEntity, Frame } from '../../player';
import type { Vec3 } from '../../common';
import { EntityFlag, EntityType } from '../../q3proto';

export { Weapon } from '../../q3proto';
export { eyeOf, isLivingPlayer } from '../../sidecar/snapshots';

export const Persistant = { HITS: 1, KILLED: 8 } as const;
export const GameEventNumber = { JUMP_PAD: 13, FIRE_WEAPON: 23, RAIL_TRAIL: 53 } as const;
export const KEY = 127;
export const GRAVITY = 800;
export const VIEW_HEIGHT = 26;

export const raised = ([x, y, z]: Vec3, by: number): Vec3 => [x, y, z + by];

/** How often the frame's own player had that event. */
export const ownEvents = ({ events }: Frame, number: number): number =>
  events.filter((it) => it.kind === 'own' && it.event === number).length;

/** The player in `slot`, if the frame shows it alive. */
export function drawnPlayer({ entities }: Frame, slot: number): DrawnEntity | undefined {
  return entities.find(
    ({ state }) => state.number === slot && state.eType === EntityType.PLAYER && !(state.eFlags & EntityFlag.DEAD),
  );
}
