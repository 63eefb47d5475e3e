import { type EntityState, EntityType, type Snapshot } from '../q3proto';
import type { Report } from './violation';

const EVENT_BITS = 0xff;
const NONE: readonly EntityState[] = [];

/** An event entity fires by appearing, any other by a change of its `event`, whose two upper bits count. */
const eventOf = ({ eType, event }: EntityState): number =>
  eType > EntityType.EVENTS ? -eType : event & EVENT_BITS ? event : 0;

/** Names the events that fire when the game goes from one snapshot to the next. */
function fired(previous: Snapshot | undefined, { entities, ps }: Snapshot): string[] {
  const names: string[] = [];
  const before = previous?.entities ?? NONE;
  let i = 0;
  for (const entity of entities) {
    const event = eventOf(entity);
    if (event === 0) continue;
    while (i < before.length && before[i].number < entity.number) i++;
    if (before[i]?.number === entity.number && eventOf(before[i]) === event) continue;
    names.push(`event ${event < 0 ? -event - EntityType.EVENTS : event} of entity ${entity.number}`);
  }
  if (!previous) return names;
  for (const field of ['eventSequence', 'externalEvent', 'damageEvent'] as const) {
    if (ps[field] !== 0 && ps[field] !== previous.ps[field]) names.push(`the player's ${field} ${ps[field]}`);
  }
  return names;
}

/** Each event that fires behind the sidecar uses up one that would have fired in the plain game. */
export class Events {
  private readonly unfired = new Map<string, number>();
  private real: Snapshot | undefined;
  private shown: Snapshot | undefined;

  constructor(private readonly report: Report) {}

  expect(real: Snapshot): void {
    for (const name of fired(this.real, real)) this.unfired.set(name, (this.unfired.get(name) ?? 0) + 1);
    this.real = real;
  }

  /** A playerstate that is `movedOn` has its own events before the server does. */
  see(shown: Snapshot, movedOn: boolean): void {
    for (const name of fired(this.shown, shown)) {
      const left = this.unfired.get(name) ?? 0;
      if (left === 0 && !(movedOn && name.includes('eventSequence')))
        this.report('event-repeated', `${name} at ${shown.serverTime}`);
      if (left > 1) this.unfired.set(name, left - 1);
      else this.unfired.delete(name);
    }
    this.shown = shown;
  }

  reset(): void {
    this.unfired.clear();
    this.real = this.shown = undefined;
  }
}
