import type { Vec3 } from '../common';
import { EntityType, Limit, type Snapshot } from '../q3proto';

export interface SeenPlayer {
  readonly clientNum: number;
  readonly origin: Vec3;
  readonly velocity: Vec3;
  readonly viewAngles: Vec3;
}

/** Whose eyes it is seen through, and then the others in it. */
export function playersIn({ ps, entities }: Snapshot): SeenPlayer[] {
  // A corpse is a player entity too, with a number past those of the clients.
  const others = entities.filter(
    ({ eType, number }) => eType === EntityType.PLAYER && number < Limit.clients && number !== ps.clientNum,
  );
  return [
    { clientNum: ps.clientNum, origin: ps.origin, velocity: ps.velocity, viewAngles: ps.viewangles },
    ...others.map(({ number, pos, apos }) => ({
      clientNum: number,
      origin: pos.trBase,
      velocity: pos.trDelta,
      viewAngles: apos.trBase,
    })),
  ];
}
