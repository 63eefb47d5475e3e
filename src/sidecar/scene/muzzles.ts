import { add, length, scale, subtract, type Vec3 } from '../../common';
import { copyEntity, type EntityState, EntityType, type Snapshot } from '../../q3proto';
import { isPlayer } from '../snapshots';

/** A missile's base is this close to its shooter's origin: eye height, the gun's length, and a frame of running. */
const MUZZLE_RANGE = 80;
/** A rocket has flown about 200 units when it is back on the server's line. */
const FADE_MS = 150;
/** The entity that carries EV_RAILTRAIL. */
const RAIL_TRAIL = EntityType.EVENTS + 53;

interface Shot {
  readonly eType: number;
  readonly since: number;
  readonly offset: Vec3 | undefined;
}

/**
 * A peer is drawn ahead of the place where the server lets its shots start. So they start moved by as much as the
 * shooter is. A missile joins its true path within a moment, and a rail trail keeps its true end.
 */
export class Muzzles {
  private shots = new Map<number, Shot>();

  /** `offsets`: by slot, how far each peer is drawn from the server's picture. Changes `entities` in place. */
  attach(entities: EntityState[], offsets: ReadonlyMap<number, Vec3>, newest: Snapshot, stamp: number): void {
    const before = this.shots;
    this.shots = new Map();
    entities.forEach((entity, index) => {
      const { number, eType } = entity;
      if (eType !== EntityType.MISSILE && eType !== RAIL_TRAIL) return;
      let shot = before.get(number);
      if (shot?.eType !== eType) {
        const shooter = eType === RAIL_TRAIL ? entity.clientNum : shooterOf(entity, newest);
        shot = { eType, since: stamp, offset: offsets.get(shooter) };
      }
      this.shots.set(number, shot);
      const share = 1 - (stamp - shot.since) / FADE_MS;
      if (shot.offset && share > 0) entities[index] = withStartMoved(entity, scale(shot.offset, share));
    });
  }
}

function withStartMoved(entity: EntityState, by: Vec3): EntityState {
  const moved = copyEntity(entity);
  const { trType, trTime, trDuration, trBase, trDelta } = entity.pos;
  if (entity.eType === RAIL_TRAIL) moved.origin2 = add(entity.origin2, by);
  else moved.pos = { trType, trTime, trDuration, trBase: add(trBase, by), trDelta };
  return moved;
}

/** baseq3 does not tell whose a missile is, so it is the nearest player's. -1 if nobody is near. */
function shooterOf({ pos }: EntityState, { ps, entities }: Snapshot): number {
  let shooter = -1;
  let nearest = Math.min(MUZZLE_RANGE, length(subtract(pos.trBase, ps.origin)));
  for (const player of entities.filter(isPlayer)) {
    const distance = length(subtract(pos.trBase, player.pos.trBase));
    if (distance < nearest) [shooter, nearest] = [player.number, distance];
  }
  return shooter;
}
