import { add, length, scale, subtract, type Vec3, ZERO } from '../../common';
import { copyEntity, type EntityState } from '../../q3proto';
import { SideBySide } from './side-by-side';
import { pinned } from './server-picture';
import { gap, LOOK_AHEAD, REBOUND, ROUNDING, TOUCHING, type Way, wayAlong, WIDTH } from './way';

/** A player who pushes on from rest covers this before the next playerstate, so the game sees no change in it. */
const HARMLESS_GAP = 4;
/** In units a millisecond. */
const FADE_SPEED = 0.15;

/** Where the peer stands since it met us. `limit` is counted along `axis`, from us towards the peer. */
interface Meeting {
  readonly axis: number;
  readonly side: number;
  readonly limit: number;
}

/**
 * The game replays its unacknowledged moves against a player where it is drawn now. For one who is drawn fresh, that
 * goes wrong in three ways.
 *
 * A peer who runs into us predicts against an old picture of us, and comes too far. The server will stop both where they
 * meet. So the picture stops there too, and stays until one of the two has left.
 *
 * A peer who chases us stands on the path that we have just run, and would stop us there. So it is not solid.
 *
 * A peer at our shoulder would stop other moves in each frame. So it is solid only while it is drawn as a wall.
 */
export class Contact {
  private meeting: Meeting | undefined;
  private last: { readonly origin: Vec3; readonly stamp: number } | undefined;
  /** From where the peer says it is to where it is drawn. */
  private shift = ZERO;
  private isWall = false;
  private readonly sideBySide = new SideBySide();

  /** `path` is ours, from the newest playerstate on. `serverOrigin` is the peer's in the same snapshot. */
  resolve(drawn: EntityState, serverOrigin: Vec3, path: readonly Vec3[], stamp: number): EntityState {
    const claimed = drawn.pos.trBase;
    const way = wayAlong(path, drawn);
    const { sideBySide } = this;
    sideBySide.update(drawn, this.meeting ? undefined : way);
    const wall = way && sideBySide.wall(claimed, serverOrigin, way);
    const isInPlace = this.glide(claimed, wall, stamp);
    this.meeting = way && !sideBySide.active ? (this.meeting ?? this.meet(add(claimed, this.shift), way)) : undefined;
    this.meeting &&= review(this.meeting, claimed, serverOrigin, way!);
    if (this.meeting) {
      const { axis, side, limit } = this.meeting;
      const by = side * limit - claimed[axis];
      this.shift = axis === 0 ? [by, this.shift[1], 0] : [this.shift[0], by, 0];
    }

    const origin = add(claimed, this.shift);
    this.last = { origin, stamp };
    this.isWall = wall !== undefined && isInPlace;
    const passable = sideBySide.active ? !this.isWall : way !== undefined && !this.meeting && isLeftBehind(origin, way);
    if (this.shift === ZERO && !passable) return drawn;
    const resolved = copyEntity(drawn);
    resolved.pos = pinned(drawn.pos, origin);
    if (passable) resolved.solid = 0;
    return resolved;
  }

  /** The peer stays where it was last drawn: a box that moved towards us would take back a step that the game has made. */
  private meet(origin: Vec3, { head }: Way): Meeting | undefined {
    if (gap(origin, head) >= WIDTH) return undefined;
    const stays = this.last?.origin ?? origin;
    const apart = subtract(stays, head);
    const axis = Math.abs(apart[0]) > Math.abs(apart[1]) ? 0 : 1;
    const side = apart[axis] < 0 ? -1 : 1;
    return { axis, side, limit: side * stays[axis] };
  }

  /** Moves the picture towards the wall, or else back to the peer's poses. Returns whether it is there. */
  private glide(claimed: Vec3, wall: Vec3 | undefined, stamp: number): boolean {
    const goal = wall ? subtract(wall, claimed) : ZERO;
    const rest = subtract(this.shift, goal);
    const [size, covered] = [length(rest), FADE_SPEED * (stamp - (this.last?.stamp ?? stamp))];
    const arrives = size <= covered || (wall !== undefined && this.isWall);
    this.shift = arrives ? goal : add(goal, scale(rest, 1 - covered / size));
    return arrives;
  }
}

/** Undefined once the meeting is over. */
function review(meeting: Meeting, claimed: Vec3, serverOrigin: Vec3, { path, head }: Way): Meeting | undefined {
  const { axis, side } = meeting;
  const along = (point: Vec3): number => side * point[axis];
  const start = along(path[0]);
  const slippedPast = Math.abs(claimed[1 - axis] - head[1 - axis]) >= WIDTH;
  // The moves that pushed against the peer are replayed until the server has run them.
  const weHaveLeft = path.length > 1 && along(path[1]) < start - REBOUND;
  const weAreLeaving = along(head) < along(path[path.length - 1]) - REBOUND;
  const peerHasLeft = !weAreLeaving && along(claimed) > meeting.limit + ROUNDING;
  if (slippedPast || weHaveLeft || peerHasLeft) return undefined;

  const nearest = start + TOUCHING;
  const touchOnServer = Math.abs(along(serverOrigin) - nearest) < ROUNDING;
  const wrong = meeting.limit < nearest || (touchOnServer && meeting.limit > nearest + HARMLESS_GAP);
  return wrong ? { axis, side, limit: nearest } : meeting;
}

function isLeftBehind(origin: Vec3, { path, head }: Way): boolean {
  const closest = Math.min(...path.map((point) => gap(origin, point)));
  return closest < WIDTH + LOOK_AHEAD && gap(origin, head) > closest;
}
