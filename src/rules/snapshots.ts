import type { EntityState, Snapshot } from '../q3proto';
import { entityDifference, headerDifference, movedOnDifference, playerstateDifference } from './differences';
import { type Breach, Succession } from './succession';
import type { Report } from './violation';

/** A real state counts as lost once the game has been given a time this far past it. */
const GRACE_MS = 100;
/** Four times what the game's own ring holds. It bounds memory: a sidecar holds back a handful. */
const MAX_WAITING = 128;

/** Undefined while the snapshots do not hold the entity. */
type Slot = EntityState | undefined;

function slotDifference(real: Slot, shown: Slot): string | undefined {
  if (real && shown) return entityDifference(real, shown);
  return real === shown ? undefined : 'presence';
}

const detailOf = (breach: Breach<unknown>): string =>
  `${breach.kind === 'altered' ? breach.field : 'state'} of real snapshot ${breach.real?.serverTime ?? 'none'}`;

/** The playerstate, the header and each entity go through their real states in order, each at its own pace. */
export class Snapshots {
  /** The game records a demo, does not predict, or cannot bear a repeated playerstate. */
  mayMoveOn = false;
  private wholes = this.makeWholes();
  private readonly slots = new Map<number, Succession<Slot>>();
  /** The times of the real snapshots that are not yet overdue. */
  private readonly recent: number[] = [];
  private count = 0;

  constructor(private readonly report: Report) {}

  expect(real: Snapshot): void {
    const index = ++this.count;
    for (const whole of this.wholes) whole.expect(real, index, real.serverTime);
    this.eachSlot(real, (slot, state) => slot.expect(state, index, real.serverTime));
    if (this.recent.push(real.serverTime) > MAX_WAITING) this.settleOldest();
  }

  see(shown: Snapshot): void {
    const [playerstate, header] = this.wholes;
    // One that was moved on fits several real ones, and is made from the newest.
    playerstate.see(shown, this.mayMoveOn ? Infinity : shown.serverTime);
    header.see(shown, shown.serverTime);
    this.eachSlot(shown, (slot, state) => slot.see(state, shown.serverTime));
    // One at a time, as a sidecar delivers them when they come in a burst.
    if (this.recent[0] + GRACE_MS <= shown.serverTime) this.settleOldest();
  }

  /** All should have been shown by now, and what follows starts afresh. */
  settle(): void {
    while (this.recent.length > 0) this.settleOldest();
    this.wholes = this.makeWholes();
    this.slots.clear();
  }

  private settleOldest(): void {
    this.recent.shift();
    const index = this.count - this.recent.length;
    for (const whole of this.wholes) whole.settleUpTo(index);
    for (const [number, slot] of this.slots) {
      slot.settleUpTo(index);
      if (slot.settled && !slot.current?.state) this.slots.delete(number);
    }
  }

  private eachSlot({ entities }: Snapshot, visit: (slot: Succession<Slot>, state: Slot) => void): void {
    for (const entity of entities) visit(this.slots.get(entity.number) ?? this.makeSlot(entity.number), entity);
    if (this.slots.size === entities.length) return;
    const present = new Set(entities.map(({ number }) => number));
    for (const [number, slot] of this.slots) if (!present.has(number)) visit(slot, undefined);
  }

  private makeWholes(): Succession<Snapshot>[] {
    const ownDifference = (real: Snapshot, shown: Snapshot): string | undefined =>
      (this.mayMoveOn ? movedOnDifference : playerstateDifference)(real, shown);
    return [
      new Succession(ownDifference, (breach) => this.report(`playerstate-${breach.kind}`, detailOf(breach))),
      new Succession(headerDifference, (breach) => this.report(`header-${breach.kind}`, detailOf(breach))),
    ];
  }

  private makeSlot(number: number): Succession<Slot> {
    const onBreach = (breach: Breach<Slot>, shown: Slot): void => {
      const current = slot.current?.state;
      // A skipped state is the one after the current one.
      const [real, seen] = breach.kind === 'skipped' ? [breach.real.state, current] : [current, shown];
      const kind = !seen ? 'withheld' : !real ? 'added' : breach.kind;
      this.report(`entity-${kind}`, `entity ${number}, ${detailOf(breach)}`);
    };
    const slot = new Succession<Slot>(slotDifference, onBreach, { state: undefined, index: 0, serverTime: 0 });
    this.slots.set(number, slot);
    return slot;
  }
}
