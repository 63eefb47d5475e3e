import { type Collision, Contents, type Placement, type Trace, traceBox } from '../bsp';
import {
  ENTITYNUM_NONE,
  ENTITYNUM_WORLD,
  type EntityState,
  EntityType,
  SOLID_BMODEL,
  type Trajectory,
  TrType,
} from '../q3proto';
import type { Vec3 } from '../common';
import { Mask } from './constants';
import { advance, distance, f32, raise } from './vector';

export interface Surroundings {
  readonly collision: Collision;
  readonly entities: readonly EntityState[];
  /** Movers stand as at this time. */
  readonly time: number;
}

export interface Box {
  readonly mins: Vec3;
  readonly maxs: Vec3;
}

/** An entity whose shape is one of the map's inline models: a door, a lift, a trigger. */
export interface Model extends Placement {
  readonly entity: EntityState;
}

/** An entity whose shape is a box: a player, a frozen body, or one of OpenArena's obelisks. */
export interface Obstacle extends Box {
  readonly entity: EntityState;
  readonly origin: Vec3;
}

export interface Hit {
  readonly trace: Trace;
  readonly entityNum: number;
}

/** A mod gives these a box so that they can be shot. They stop no player. */
const NO_OBSTACLES: readonly number[] = [EntityType.ITEM, EntityType.MISSILE, EntityType.GRAPPLE];

/** How far two players can come towards each other in a round trip. */
const REACH = 160;
const OWN_HALF_WIDTH = 15;
/** A move ends this far from what it runs into. */
const CLEARANCE = 0.125;
const ROUNDING = 1.5;

/** The map together with one snapshot's solid entities and triggers. */
export class World {
  readonly movers: Model[] = [];
  readonly triggers: Model[] = [];
  readonly obstacles: Obstacle[] = [];
  private readonly collision: Collision;

  constructor({ collision, entities, time }: Surroundings) {
    this.collision = collision;
    for (const entity of entities) {
      if (entity.solid === 0) continue;
      if (entity.solid !== SOLID_BMODEL) {
        if (!NO_OBSTACLES.includes(entity.eType)) this.obstacles.push(obstacleOf(entity));
      } else if (entity.modelindex > 0 && entity.modelindex < collision.modelCount) {
        const trigger = entity.eType === EntityType.PUSH_TRIGGER || entity.eType === EntityType.TELEPORT_TRIGGER;
        const model = { entity, origin: positionAt(entity.pos, time), angles: positionAt(entity.apos, time) };
        (trigger ? this.triggers : this.movers).push(model);
      }
    }
  }

  /**
   * The same `ms` later, for a player who began at `start`. One who runs ahead of it has by then moved out of its way.
   * Nobody comes closer: the server stops whoever runs into us.
   */
  later(ms: number, start: Vec3): World {
    const isNear = ({ origin }: Obstacle): boolean => distance(origin, start) < REACH;
    if (!this.obstacles.some(isNear)) return this;
    const obstacles = this.obstacles.map((obstacle) => (isNear(obstacle) ? movedOn(obstacle, ms, start) : obstacle));
    return Object.assign(Object.create(World.prototype) as World, this, { obstacles });
  }

  trace(start: Vec3, end: Vec3, { mins, maxs }: Box, mask: number): Hit {
    const trace = this.collision.trace(start, end, mins, maxs, mask);
    let nearest: Hit = { trace, entityNum: trace.fraction < 1 ? ENTITYNUM_WORLD : ENTITYNUM_NONE };
    if (trace.fraction === 0) return nearest;
    for (const mover of this.movers) {
      const { modelindex, number } = mover.entity;
      nearest = nearer(nearest, this.collision.traceModel(modelindex, mover, start, end, mins, maxs, mask), number);
    }
    if (mask & Contents.BODY) {
      for (const obstacle of this.obstacles) {
        nearest = nearer(nearest, traceBox(obstacle, start, end, mins, maxs), obstacle.entity.number);
      }
    }
    return nearest;
  }

  contentsAt(point: Vec3): number {
    let contents = this.collision.pointContents(point);
    for (const mover of this.movers) contents |= this.collision.modelContents(mover.entity.modelindex, mover, point);
    return contents;
  }

  touches(model: Model, origin: Vec3, { mins, maxs }: Box): boolean {
    return this.collision.traceModel(model.entity.modelindex, model, origin, origin, mins, maxs, Mask.ALL).startsolid;
  }
}

function nearer(hit: Hit, trace: Trace, entityNum: number): Hit {
  return !hit.trace.allsolid && (trace.allsolid || trace.fraction < hit.trace.fraction) ? { trace, entityNum } : hit;
}

/** Along the side on which it touches us, it goes where it is heading. Across that, only away. */
function movedOn(obstacle: Obstacle, ms: number, start: Vec3): Obstacle {
  const { origin, entity } = obstacle;
  const apart = [origin[0] - start[0], origin[1] - start[1]];
  const across = Math.abs(apart[0]) > Math.abs(apart[1]) ? 0 : 1;
  const along = (axis: number): number => {
    const way = (entity.pos.trDelta[axis] * ms) / 1000;
    if (axis !== across) return origin[axis] + way;
    // The server cuts others' positions to whole units, and a box that overlaps ours by that would hold us fast.
    const overlap = obstacle.maxs[axis] + OWN_HALF_WIDTH + CLEARANCE - Math.abs(apart[axis]);
    const side = Math.sign(apart[axis]);
    return origin[axis] + side * Math.max(0, side * way, overlap < ROUNDING ? overlap : 0);
  };
  return { ...obstacle, origin: [along(0), along(1), origin[2]] };
}

function obstacleOf(entity: EntityState): Obstacle {
  const halfWidth = entity.solid & 255;
  const depth = (entity.solid >> 8) & 255;
  const height = ((entity.solid >> 16) & 255) - 32;
  return {
    entity,
    origin: entity.pos.trBase,
    mins: [-halfWidth, -halfWidth, -depth],
    maxs: [halfWidth, halfWidth, height],
  };
}

function positionAt({ trType, trTime, trDuration, trBase, trDelta }: Trajectory, time: number): Vec3 {
  const elapsedMs = time - trTime;
  const seconds = f32(elapsedMs / 1000);
  switch (trType) {
    case TrType.LINEAR:
      return advance(trBase, trDelta, seconds);
    case TrType.LINEAR_STOP:
      return advance(trBase, trDelta, f32(Math.max(Math.min(elapsedMs, trDuration), 0) / 1000));
    case TrType.SINE:
      if (trDuration === 0) return trBase;
      return advance(trBase, trDelta, f32(Math.sin(2 * Math.PI * f32(elapsedMs / trDuration))));
    case TrType.GRAVITY:
      return raise(advance(trBase, trDelta, seconds), -400 * seconds * seconds);
    default:
      return trBase;
  }
}
