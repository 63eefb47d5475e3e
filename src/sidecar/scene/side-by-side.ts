import { subtract, type Vec3 } from '../../common';
import type { EntityState } from '../../q3proto';
import { gap, LOOK_AHEAD, ROUNDING, TOUCHING, type Way, WIDTH } from './way';

/** In units a second. Slower than a player who ducks. */
const MOVING = 60;
/** A box this far behind us still covers the steps that the game makes before it has the next picture. */
const TRAIL = 20;
/** The longest path that such a box covers back to its start. */
const MAX_PATH = TRAIL + WIDTH - 2;
/** A step along a wall moves us less than this towards it or away. */
const PARALLEL = 0.25;

/** A peer who runs along with us, from when the two are close and head the same way until they part or it stops. */
export class SideBySide {
  active = false;
  private pathTooLong = false;

  update({ pos }: EntityState, way: Way | undefined): void {
    const [vx, vy] = pos.trDelta;
    const isClose = (point: Vec3): boolean => gap(pos.trBase, point) < WIDTH + LOOK_AHEAD;
    if (!way || Math.hypot(vx, vy) < MOVING || !(isClose(way.head) || way.path.some(isClose))) {
      this.active = this.pathTooLong = false;
      return;
    }
    const [dx, dy] = subtract(way.head, way.path[way.path.length - 1]);
    this.active ||= vx * dx + vy * dy > MOVING * Math.hypot(dx, dy);
    this.pathTooLong ||= gap(way.head, way.path[0]) > MAX_PATH;
  }

  /** While the server has us sliding along the peer's side: where its box is that same wall for our whole path. */
  wall(claimed: Vec3, serverOrigin: Vec3, { path, head }: Way): Vec3 | undefined {
    if (!this.active || this.pathTooLong || path.length < 2) return undefined;
    const [start, second] = path;
    const apart = subtract(serverOrigin, start);
    const across = Math.abs(apart[0]) > Math.abs(apart[1]) ? 0 : 1;
    const along = 1 - across;
    const touches = Math.abs(Math.abs(apart[across]) - TOUCHING) < ROUNDING;
    if (!touches || Math.abs(second[across] - start[across]) > PARALLEL) return undefined;

    const beside = start[across] + Math.sign(apart[across]) * TOUCHING;
    const behind = head[along] - Math.sign(head[along] - start[along]) * TRAIL;
    return across === 0 ? [beside, behind, claimed[2]] : [behind, beside, claimed[2]];
  }
}
