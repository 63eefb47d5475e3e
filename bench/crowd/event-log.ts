import type { Frame, GameEvent } from '../../src/player';
import { EntityType, type PlayerState, type Snapshot } from '../../src/q3proto';

export const KINDS = ['hits', 'impacts', 'items', 'sounds'] as const;
export type Kind = (typeof KINDS)[number];

/** Picked up, picked up with a sound for all, and respawned. */
const ITEM_EVENTS = [19, 20, 40];
/** In `persistant`. */
const HITS = 1;
/** How much sooner and later than on the witness's screen an event is looked for. */
const SEARCH_MS = { sooner: 90, later: 200 };

interface Played {
  readonly kind: Kind;
  /** Equal for one event on two screens. */
  readonly key: string;
  readonly at: number;
}

/** The game predicts its own steps, shots and pickups, so no rate delays those. */
function playedOf(event: GameEvent, at: number): Played[] {
  if (event.kind !== 'entity') return [];
  const { number, eType, event: counted } = event.entity;
  const kind = ITEM_EVENTS.includes(event.event) ? 'items' : eType === EntityType.PLAYER ? 'sounds' : 'impacts';
  return [{ kind, key: `${number} ${eType} ${counted}`, at }];
}

/** What one game played, and when. */
export class EventLog {
  readonly played: Played[] = [];
  private ps: PlayerState | undefined;
  private hits: string[] = [];

  /** A player has hits from the first frame after their snapshot. A follower's game would wait longer to show them. */
  snapshot({ ps }: Snapshot): void {
    const before = this.ps ?? ps;
    if (ps.persistant[HITS] !== before.persistant[HITS]) this.hits.push(`dealt ${ps.persistant[HITS]}`);
    if (ps.damageEvent !== before.damageEvent && ps.damageCount > 0) this.hits.push(`taken ${ps.damageEvent}`);
    this.ps = ps;
  }

  frame({ now, events }: Frame): void {
    this.played.push(...events.flatMap((event) => playedOf(event, now)));
    for (const key of this.hits.splice(0)) this.played.push({ kind: 'hits', key, at: now });
  }

  /** For each event that the witness played in the window, how much later we did. Undefined if we never did. */
  after(witness: EventLog, kind: Kind, fromMs: number, toMs: number): (number | undefined)[] {
    const unclaimed = new Set(this.played.filter((it) => it.kind === kind));
    const expected = witness.played.filter((it) => it.kind === kind && it.at >= fromMs && it.at <= toMs);
    return expected.map(({ key, at }) => {
      for (const ours of unclaimed) {
        if (ours.key !== key || ours.at < at - SEARCH_MS.sooner || ours.at > at + SEARCH_MS.later) continue;
        unclaimed.delete(ours);
        return ours.at - at;
      }
      return undefined;
    });
  }
}
