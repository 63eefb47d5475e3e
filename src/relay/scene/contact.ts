import { copyEntity, type EntityState, type Vec3 } from '../../q3proto';
import { add, length, scale, subtract, ZERO } from '../vec';
import { pinned } from './server-picture';

/** Two players' boxes meet when their origins are this close along x and y. */
const WIDTH = 30;
/** A move ends this far from what it runs into. */
const TOUCHING = WIDTH + 0.125;
/** The server cuts others' positions to whole units. */
const ROUNDING = 1.5;
const FEET = 24;
/** The top of a player who ducks. We do not know whether we will. */
const LOWEST_HEAD = 16;
/** The game collides with the picture of the frame before, so `solid` has to change this far in advance. */
const LOOK_AHEAD = 6;
/** A player who pushes on from rest covers this before the next playerstate, so the game sees no change in it. */
const HARMLESS_GAP = 4;
/** In units a millisecond. */
const FADE_SPEED = 0.15;
/** In units a second. Slower than a player who ducks. */
const MOVING = 60;

/** Where the peer stands since it met us. `limit` is counted along `axis`, from us towards the peer. */
interface Meeting {
  readonly axis: number;
  readonly side: number;
  readonly limit: number;
}

/** Our unacknowledged path, and where the game will be when it uses the snapshot. */
interface Way {
  readonly path: readonly Vec3[];
  readonly head: Vec3;
}

/**
 * The game replays its unacknowledged moves against a player where it is drawn now. For one who is drawn fresh, that
 * goes wrong in two ways.
 *
 * A peer who runs into us predicts against an old picture of us, and comes too far. The server will stop both where they
 * meet. So the picture stops there too, and stays until one of the two has left.
 *
 * A peer who chases us stands on the path that we have just run, and would stop us there. One who runs along with us
 * would stop other moves in each frame. So these are not solid, and only the server's word on a touch counts.
 */
export class Contact {
  private meeting: Meeting | undefined;
  private last: { readonly origin: Vec3; readonly stamp: number } | undefined;
  /** From where the peer says it is to where it is drawn. */
  private shift = ZERO;
  private runsAlong = false;

  /** `path` is ours, from the newest playerstate on. `serverOrigin` is the peer's in the same snapshot. */
  resolve(drawn: EntityState, serverOrigin: Vec3, path: readonly Vec3[], stamp: number): EntityState {
    const claimed = drawn.pos.trBase;
    const way = wayAlong(path, drawn);
    this.fade(stamp);
    this.runsAlong = way !== undefined && !this.meeting && runsAlong(drawn, way, this.runsAlong);
    this.meeting = way && !this.runsAlong ? (this.meeting ?? this.meet(add(claimed, this.shift), way)) : undefined;
    this.meeting &&= review(this.meeting, claimed, serverOrigin, way!);
    if (this.meeting) {
      const { axis, side, limit } = this.meeting;
      const by = side * limit - claimed[axis];
      this.shift = axis === 0 ? [by, this.shift[1], 0] : [this.shift[0], by, 0];
    }

    const origin = add(claimed, this.shift);
    this.last = { origin, stamp };
    const passable = this.runsAlong || (way !== undefined && !this.meeting && isLeftBehind(origin, way));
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

  private fade(stamp: number): void {
    const [size, faded] = [length(this.shift), FADE_SPEED * (stamp - (this.last?.stamp ?? stamp))];
    this.shift = size <= faded ? ZERO : scale(this.shift, 1 - faded / size);
  }
}

/** Undefined if the two cannot touch: one is not solid, or is above the other. */
function wayAlong(path: readonly Vec3[], { solid, pos }: EntityState): Way | undefined {
  const last = path.at(-1);
  if (!last || solid === 0) return undefined;
  const top = ((solid >> 16) & 0xff) - 32;
  const above = pos.trBase[2] - last[2];
  if (above >= FEET + LOWEST_HEAD || -above >= FEET + top - ROUNDING) return undefined;
  return { path, head: add(last, subtract(last, path.at(-2) ?? last)) };
}

/** Undefined once the meeting is over. */
function review(meeting: Meeting, claimed: Vec3, serverOrigin: Vec3, { path, head }: Way): Meeting | undefined {
  const { axis, side } = meeting;
  const along = (point: Vec3): number => side * point[axis];
  const start = along(path[0]);
  const slippedPast = Math.abs(claimed[1 - axis] - head[1 - axis]) >= WIDTH;
  // The moves that pushed against the peer are replayed until the server has run them.
  const weHaveLeft = path.length > 1 && along(path[1]) < start;
  const weAreLeaving = along(head) < along(path[path.length - 1]);
  const peerHasLeft = !weAreLeaving && along(claimed) > meeting.limit + ROUNDING;
  if (slippedPast || weHaveLeft || peerHasLeft) return undefined;

  const nearest = start + TOUCHING;
  const touchOnServer = Math.abs(along(serverOrigin) - nearest) < ROUNDING;
  const wrong = meeting.limit < nearest || (touchOnServer && meeting.limit > nearest + HARMLESS_GAP);
  return wrong ? { axis, side, limit: nearest } : meeting;
}

/** It begins when the two are close and head the same way, and lasts until they have parted or the peer has stopped. */
function runsAlong({ pos }: EntityState, { path, head }: Way, didBefore: boolean): boolean {
  const [vx, vy] = pos.trDelta;
  const isClose = [...path, head].some((point) => gap(pos.trBase, point) < WIDTH + LOOK_AHEAD);
  if (!isClose || Math.hypot(vx, vy) < MOVING) return false;
  const [dx, dy] = subtract(head, path[path.length - 1]);
  return didBefore || vx * dx + vy * dy > MOVING * Math.hypot(dx, dy);
}

function isLeftBehind(origin: Vec3, { path, head }: Way): boolean {
  const closest = Math.min(...path.map((point) => gap(origin, point)));
  return closest < WIDTH + LOOK_AHEAD && gap(origin, head) > closest;
}

const gap = (a: Vec3, b: Vec3): number => Math.max(Math.abs(a[0] - b[0]), Math.abs(a[1] - b[1]));
