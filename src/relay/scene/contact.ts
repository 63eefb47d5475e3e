import { copyEntity, type EntityState, type Vec3 } from '../../q3proto';

/** Two players' boxes meet when their origins are this close on each axis. */
const REACH: Vec3 = [30, 30, 56];
/** The game will have moved on by a frame or two when it uses the snapshot. */
const LOOK_AHEAD = 6;
/** The server cuts positions to whole units. */
const ROUNDING = 1.5;

/**
 * The game collides with players where they are drawn, while it replays its unacknowledged moves. A peer who chases us,
 * drawn fresh, stands on the path that we have just run, and would stop us there. So it is not solid while it is in the
 * way and the server's copy is not.
 */
export function outOfOurWay(drawn: EntityState, serverOrigin: Vec3, path: readonly Vec3[]): EntityState {
  const blocks = drawn.solid !== 0 && meets(drawn.pos.trBase, path, LOOK_AHEAD);
  if (!blocks || meets(serverOrigin, path, ROUNDING)) return drawn;
  const ghost = copyEntity(drawn);
  ghost.solid = 0;
  return ghost;
}

function meets(origin: Vec3, path: readonly Vec3[], margin: number): boolean {
  return path.some((point) => REACH.every((reach, axis) => Math.abs(point[axis] - origin[axis]) < reach + margin));
}
