// Where the client game module draws each entity, given the two snapshots around the render time.

import {
  EntityFlag,
  type EntityState,
  EntityType,
  evaluateTrajectory,
  Limit,
  type Snapshot,
  type Trajectory,
  TrType,
} from '../q3proto';
import { lerp, lerpAngle, type Vec3 } from '../common';
import type { DrawnEntity, Game } from './types';

const WP_GRENADE_LAUNCHER = 4;
const WP_GRAPPLING_HOOK = 10;

export interface DrawState {
  readonly game: Game;
  /** 1000 / `sv_fps`. Only OpenArena uses it. */
  readonly serverFrameMs: number;
  readonly current: Snapshot;
  readonly next: Snapshot | undefined;
  readonly time: number;
}

/** Event entities are not drawn. */
export function drawEntities(drawing: DrawState): DrawnEntity[] {
  const { current, next, game } = drawing;
  const early = next?.entities.filter((entity) => showsEarly(game, entity)) ?? [];
  const coming = new Map(next?.entities.map((entity) => [entity.number, entity]));
  const drawn = early.map((entity) => drawEntity(drawing, entity, undefined));
  for (const entity of current.entities) {
    const later = coming.get(entity.number);
    if (entity.eType >= EntityType.EVENTS || (next && showsEarly(game, later ?? entity))) continue;
    drawn.push(drawEntity(drawing, entity, later));
  }
  return drawn;
}

/** OpenArena takes these from the next snapshot as soon as it has one, events included. */
export function showsEarly(game: Game, { eType }: EntityState): boolean {
  return game === 'openarena' && (eType === EntityType.MISSILE || eType === EntityType.GENERAL);
}

export function isContinuous(earlier: EntityState, later: EntityState): boolean {
  return ((earlier.eFlags ^ later.eFlags) & EntityFlag.TELEPORT_BIT) === 0;
}

/** `later` is the same entity in the next snapshot, if it is there. */
export function drawEntity(drawing: DrawState, state: EntityState, later: EntityState | undefined): DrawnEntity {
  const { current, next, time } = drawing;
  const player = state.number < Limit.clients;
  if (next && later && isContinuous(state, later) && (player || state.pos.trType === TrType.INTERPOLATE)) {
    const share = shareBetween(current, next, time);
    // Without cg_smoothClients a player's trajectory counts for its base alone.
    const [from, to] = [state.pos.trBase, player ? later.pos.trBase : evaluateTrajectory(later.pos, next.serverTime)];
    const angles = lerpAngles(
      evaluateTrajectory(state.apos, current.serverTime),
      evaluateTrajectory(later.apos, next.serverTime),
      share,
    );
    return { state, origin: lerp(from, to, share), angles };
  }
  const origin = player ? coast(drawing, state.pos) : evaluateTrajectory(state.pos, time + leadOf(drawing, state));
  return {
    state,
    origin: ride(origin, state.groundEntityNum, current, time),
    angles: evaluateTrajectory(state.apos, time),
  };
}

/** A player with nowhere to be interpolated to stands still in baseq3, and runs on for one server frame in OpenArena. */
function coast({ game, current, time, serverFrameMs }: DrawState, pos: Trajectory): Vec3 {
  if (game === 'baseq3') return pos.trBase;
  const onwards = { ...pos, trType: TrType.LINEAR_STOP, trTime: current.serverTime, trDuration: serverFrameMs };
  return evaluateTrajectory(onwards, time);
}

function leadOf({ game, current, serverFrameMs }: DrawState, state: EntityState): number {
  if (game === 'baseq3' || state.eType !== EntityType.MISSILE || state.weapon === WP_GRAPPLING_HOOK) return 0;
  const ours = state.otherEntityNum === current.ps.clientNum;
  return ours || state.weapon !== WP_GRENADE_LAUNCHER ? serverFrameMs : 0;
}

/** Carries a point along with the lift under it, from the snapshot's time to `time`. */
export function ride(origin: Vec3, groundEntityNum: number, snapshot: Snapshot, time: number): Vec3 {
  if (groundEntityNum < Limit.clients || groundEntityNum >= Limit.entities - 2) return origin;
  const lift = snapshot.entities.find((entity) => entity.number === groundEntityNum);
  if (lift?.eType !== EntityType.MOVER) return origin;
  const [from, to] = [evaluateTrajectory(lift.pos, snapshot.serverTime), evaluateTrajectory(lift.pos, time)];
  return perAxis((axis) => origin[axis] + to[axis] - from[axis]);
}

export function shareBetween(current: Snapshot, next: Snapshot, time: number): number {
  const span = next.serverTime - current.serverTime;
  return span > 0 ? (time - current.serverTime) / span : 0;
}

const perAxis = (value: (axis: number) => number): Vec3 => [value(0), value(1), value(2)];

/** The short way round. */
export const lerpAngles = (from: Vec3, to: Vec3, share: number): Vec3 =>
  perAxis((axis) => lerpAngle(from[axis], to[axis], share));
