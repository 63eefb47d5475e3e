// Which sounds and effects the client game module plays. Snapshots repeat an event, so it goes by what has changed.

import { type EntityState, EntityType, evaluateTrajectory, Limit, type PlayerState, type Snapshot } from '../q3proto';
import { isContinuous } from './drawing';
import type { GameEvent } from './types';

const EVENT_NUMBER = 0xff;
const Persistant = { HITS: 1, SPAWN_COUNT: 4 } as const;
/** Player events, and the counts of impressive, excellent, defend, assist, gauntlet and capture awards. */
const REWARDS = [5, 9, 10, 11, 12, 13, 14];

interface Slot {
  state: EntityState;
  /** The time of the last snapshot that held it. */
  seenAt: number;
  remembered: number;
}

export class EntityEvents {
  private readonly slots = new Map<number, Slot>();

  /** `entities` of `snapshot` take effect at render time `time`. `previous` is the snapshot before it. */
  fire(
    entities: readonly EntityState[],
    snapshot: Snapshot,
    previous: Snapshot | undefined,
    time: number,
  ): GameEvent[] {
    const events: GameEvent[] = [];
    for (const entity of entities) {
      const slot = this.slots.get(entity.number) ?? { state: entity, seenAt: -Infinity, remembered: 0 };
      const followsOn = slot.seenAt >= (previous?.serverTime ?? Infinity) && isContinuous(slot.state, entity);
      if (!followsOn && slot.seenAt < time - Limit.eventValidMs) slot.remembered = 0;
      slot.state = entity;
      slot.seenAt = snapshot.serverTime;
      this.slots.set(entity.number, slot);

      const event = takeEvent(slot);
      if (event === 0) continue;
      events.push({ kind: 'entity', event, entity, origin: evaluateTrajectory(entity.pos, snapshot.serverTime) });
    }
    return events;
  }
}

function takeEvent(slot: Slot): number {
  const { state, remembered } = slot;
  if (state.eType > EntityType.EVENTS) {
    slot.remembered ||= 1;
    return remembered === 0 ? (state.eType - EntityType.EVENTS) & EVENT_NUMBER : 0;
  }
  slot.remembered = state.event;
  return state.event === remembered ? 0 : state.event & EVENT_NUMBER;
}

/** The real client predicts its own steps and shots. Here they fire when the server reports them. */
export function ownEvents(before: PlayerState, after: PlayerState): GameEvent[] {
  if (before.clientNum !== after.clientNum) return [];
  const events: GameEvent[] = [];
  const changed = (index: number): boolean => before.persistant[index] !== after.persistant[index];
  if (after.damageEvent !== before.damageEvent && after.damageCount !== 0) events.push({ kind: 'damage' });
  if (changed(Persistant.SPAWN_COUNT)) events.push({ kind: 'respawn' });
  if (changed(Persistant.HITS)) events.push({ kind: 'hit' });
  if (REWARDS.some(changed)) events.push({ kind: 'reward' });

  const own = (event: number, parm: number): void => {
    if (event & EVENT_NUMBER) events.push({ kind: 'own', event: event & EVENT_NUMBER, parm });
  };
  if (after.externalEvent !== before.externalEvent) own(after.externalEvent, after.externalEventParm);
  for (let number = after.eventSequence - 2; number < after.eventSequence; number++) {
    const place = number & 1;
    const rewritten = number === before.eventSequence - 1 && after.events[place] !== before.events[place];
    if (number >= before.eventSequence || rewritten) own(after.events[place], after.eventParms[place]);
  }
  return events;
}
