import { type Course, MAX_ACCELERATION, type Pose, type Sighting, type SnapshotSummary } from '../../mesh';
import { clamp, type Vec3, ZERO } from '../../common';
import {
  type EntityState,
  ENTITYNUM_NONE,
  ENTITYNUM_WORLD,
  EntityType,
  Limit,
  type PlayerState,
  PmFlag,
  type Snapshot,
  TrType,
} from '../../q3proto';
import { eyeOf, isGibbedPlayer, isLivingPlayer, isPlayer, isPlaying, teleportBitOf } from '../snapshots';
import { USUAL_FRAME_MS } from '../upstream/game-pace';

/** In units a second squared. Keys and friction together come to 5200, and under CPM movement to 7400. */
const STROKE = 8000;
const EV_PAIN = 56;
/** Two boxes, and the way that two players run towards each other in a round trip. */
const CONTACT_RANGE = 96;

const isOnEntity = ({ groundEntityNum }: EntityState | PlayerState): boolean => groundEntityNum < ENTITYNUM_WORLD;
const isNear = (a: Vec3, b: Vec3): boolean => a.every((value, axis) => Math.abs(value - b[axis]) < CONTACT_RANGE);

/** A snapshot in the mesh's terms. */
export function summaryOf(snapshot: Snapshot, spectators: ReadonlySet<number>): SnapshotSummary {
  const { ps, serverTime } = snapshot;
  return {
    serverTime,
    spectators,
    spectating: !isPlaying(ps),
    origin: ps.origin,
    eye: eyeOf(ps),
    teleportBit: teleportBitOf(ps),
    players: sightingsOf(snapshot),
  };
}

function sightingsOf(snapshot: Snapshot): Sighting[] {
  const players = snapshot.entities.filter((entity) => isPlayer(entity) || isGibbedPlayer(entity));
  return players.map((entity) => {
    const origin = entity.pos.trBase;
    const crowded =
      isNear(origin, snapshot.ps.origin) ||
      players.some((other) => other !== entity && isLivingPlayer(other) && isNear(origin, other.pos.trBase));
    return {
      slot: entity.number,
      origin,
      velocity: entity.pos.trDelta,
      commandTime: entity.pos.trType === TrType.LINEAR_STOP ? entity.pos.trTime : undefined,
      teleportBit: teleportBitOf(entity),
      alive: isLivingPlayer(entity),
      disturbed: crowded || isOnEntity(entity) || (entity.event & 0xff) === EV_PAIN,
    };
  });
}

/** Our own prediction in the mesh's terms. `basis` is the snapshot that it starts from, and `previous` one usercmd earlier. */
export function poseOf(predicted: PlayerState, basis: Snapshot, previous = predicted, wantsAll = false): Pose {
  const ground = predicted.groundEntityNum;
  const onLift =
    ground >= Limit.clients &&
    basis.entities.some(({ number, eType }) => number === ground && eType === EntityType.MOVER);
  return {
    commandTime: predicted.commandTime,
    origin: predicted.origin,
    velocity: predicted.velocity,
    pitch: predicted.viewangles[0],
    yaw: predicted.viewangles[1],
    movementDir: predicted.movementDir,
    teleportBit: teleportBitOf(predicted),
    mover: onLift ? ground : undefined,
    basis: { serverTime: basis.serverTime, commandTime: basis.ps.commandTime },
    course: courseOf(previous, predicted, wantsAll),
    posture: { legsAnim: predicted.legsAnim, ducked: (predicted.pm_flags & PmFlag.DUCKED) !== 0 },
  };
}

/** A jump, a landing or a wall changes the velocity at one stroke, which does not go on. */
function courseOf(before: PlayerState, after: PlayerState, wantsAll: boolean): Course {
  const frameMs = after.commandTime - before.commandTime;
  if (frameMs <= 0) return { acceleration: ZERO, frameMs: USUAL_FRAME_MS, heldMs: 0, wantsAll };
  const along = (axis: number, afterStroke: number): number => {
    const acceleration = (1000 * (after.velocity[axis] - before.velocity[axis])) / frameMs;
    return Math.abs(acceleration) > STROKE ? afterStroke : clamp(acceleration, -MAX_ACCELERATION, MAX_ACCELERATION);
  };
  const [wasInAir, inAir] = [before, after].map(({ groundEntityNum }) => groundEntityNum === ENTITYNUM_NONE);
  const fall = inAir ? -after.gravity : 0;
  return {
    acceleration: [along(0, 0), along(1, 0), wasInAir === inAir ? along(2, fall) : fall],
    frameMs,
    heldMs: 0,
    wantsAll,
  };
}
