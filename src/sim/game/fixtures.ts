import type { Bounds, GameMap, MapEntity } from '../../bsp';
import { type Vec3, ZERO } from '../../common';
import { EMPTY_ENTITY, type EntityState, EntityType, Limit, SOLID_BMODEL, TrType } from '../../q3proto';
import { GRAVITY } from './constants';
import { add } from './vector';

export interface Place {
  readonly origin: Vec3;
  readonly yaw: number;
}

/** A lift, a jump pad or a teleporter. */
export interface Fixture {
  readonly entity: EntityState;
  /** Of its model, which its trajectory then shifts. */
  readonly bounds: Bounds;
  readonly exit?: Place;
}

/** What the model takes from a map's entities. Doors, platforms on triggers and items are left out. */
export interface Fixtures {
  readonly spawns: readonly Place[];
  readonly fixtures: readonly Fixture[];
}

export function fixturesOf(map: GameMap): Fixtures {
  const fixtures: Fixture[] = [];
  for (const source of map.entities) {
    const fixture = machineOf(source, Limit.clients + fixtures.length, map);
    if (fixture) fixtures.push(fixture);
  }
  const spawns = map.entities.filter(({ classname }) => classname === 'info_player_deathmatch').map(placeOf);
  if (spawns.length === 0) throw new Error('the map has no spawn points');
  return { spawns, fixtures };
}

function placeOf({ origin = '0 0 0', angle = '0' }: MapEntity): Place {
  const [x, y, z] = origin.trim().split(/\s+/).map(Number);
  return { origin: [x, y, z], yaw: Number(angle) };
}

function machineOf(source: MapEntity, number: number, map: GameMap): Fixture | undefined {
  if (!source.model?.startsWith('*')) return undefined;
  const modelindex = Number(source.model.slice(1));
  const bounds = map.modelBounds[modelindex];
  const pos = { ...EMPTY_ENTITY.pos, trBase: placeOf(source).origin };
  const entity = { ...EMPTY_ENTITY, number, modelindex, solid: SOLID_BMODEL, pos };

  if (source.classname === 'func_bobbing') {
    const trDelta: Vec3 = [0, 0, Number(source.height ?? 32)];
    const swing = { ...pos, trType: TrType.SINE, trDuration: 1000 * Number(source.speed ?? 4), trDelta };
    return { bounds, entity: { ...entity, eType: EntityType.MOVER, pos: swing } };
  }
  const target = source.target && map.entities.find(({ targetname }) => targetname === source.target);
  if (!target) return undefined;
  if (source.classname === 'trigger_teleport') {
    return { bounds, entity: { ...entity, eType: EntityType.TELEPORT_TRIGGER }, exit: placeOf(target) };
  }
  const origin2 = source.classname === 'trigger_push' && launchVelocity(bounds, placeOf(target).origin);
  return origin2 ? { bounds, entity: { ...entity, eType: EntityType.PUSH_TRIGGER, origin2 } } : undefined;
}

/** The throw from the pad's middle whose highest point is `apex`. */
function launchVelocity({ mins, maxs }: Bounds, apex: Vec3): Vec3 | undefined {
  const [x, y, height] = add(apex, add(mins, maxs), -0.5);
  const seconds = Math.sqrt((2 * height) / GRAVITY);
  return height > 0 ? add(ZERO, [x / seconds, y / seconds, seconds * GRAVITY]) : undefined;
}
