import { copyEntity, type EntityState, EntityType, type Snapshot, type Vec3 } from '../../q3proto';
import { isPlayer } from '../snapshots';
import { add, length, scale, subtract } from '../vec';

/** A missile's base is this close to its shooter's origin: eye height, the gun's length, and a frame of running. */
const MUZZLE_RANGE = 80;
/** A rocket has flown about 200 units when it is back on the server's line. */
const FADE_MS = 150;

/**
 * A peer is drawn ahead of the place where the server lets its missile start. So the missile starts moved by as much
 * as its shooter is, and joins its true path within a moment.
 */
export class Muzzles {
  private missiles = new Map<number, { readonly since: number; readonly offset: Vec3 | undefined }>();

  /** `offsets`: by slot, how far each peer is drawn from the server's picture. Changes `entities` in place. */
  attach(entities: EntityState[], offsets: ReadonlyMap<number, Vec3>, newest: Snapshot, stamp: number): void {
    const before = this.missiles;
    this.missiles = new Map();
    entities.forEach((entity, index) => {
      if (entity.eType !== EntityType.MISSILE) return;
      const missile = before.get(entity.number) ?? { since: stamp, offset: offsets.get(shooterOf(entity, newest)) };
      this.missiles.set(entity.number, missile);
      const share = 1 - (stamp - missile.since) / FADE_MS;
      if (!missile.offset || share <= 0) return;
      const { trType, trTime, trDuration, trBase, trDelta } = entity.pos;
      const moved = (entities[index] = copyEntity(entity));
      moved.pos = { trType, trTime, trDuration, trBase: add(trBase, scale(missile.offset, share)), trDelta };
    });
  }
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
