import type { Pose, Sighting, SnapshotSummary } from '../../mesh';
import type { Vec3 } from '../../common';
import {
  type EntityState,
  ENTITYNUM_WORLD,
  EntityType,
  Limit,
  type PlayerState,
  type Snapshot,
  TrType,
} from '../../q3proto';
import { eyeOf, isLivingPlayer, isPlayer, isPlaying, teleportBitOf } from '../snapshots';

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
  const players = snapshot.entities.filter(isPlayer);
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

/** Our own prediction in the mesh's terms. `basis` is the snapshot that it starts from. */
export function poseOf(predicted: PlayerState, basis: Snapshot): Pose {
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
  };
}
