import fc from 'fast-check';
import {
  Agreement,
  Frontiers,
  NO_CELL,
  NOTE_MAXIMA,
  OFFER_INTERVAL_MS,
  REPEAT_INTERVAL_MS,
  type FrontierNote,
} from '../../src/frontier';
import { corridor } from './matrices';

const CELLS = 8;
const visibility = corridor(CELLS);
const frontiers = new Frontiers(visibility);
const runs = { seed: 2008, numRuns: 300 };

/** Two sides, and a network that keeps every note ever sent and may deliver any of them at any time. */
class Pair {
  readonly sides = [new Agreement(frontiers), new Agreement(frontiers)];
  readonly cells = [0, CELLS - 1];
  readonly held = [false, false];
  readonly sent: FrontierNote[][] = [[], []];
  now = 0;

  constructor() {
    this.sides.forEach((side, i) => side.setCell(this.cells[i], 0));
  }

  get inSight(): boolean {
    return this.held.includes(true) || visibility.sees(this.cells[0], this.cells[1]);
  }

  get silent(): boolean[] {
    return this.sides.map((side) => side.mayStaySilent);
  }

  apply({ kind, who, value }: Step): void {
    const side = this.sides[who];
    const incoming = this.sent[1 - who];
    if (kind === 'wait') this.now += value * 40;
    if (kind === 'move') side.setCell((this.cells[who] = value), this.now);
    if (kind === 'solid') side.setCell(-1, this.now);
    if (kind === 'snapshot') side.setPeerInSnapshot((this.held[who] = value < 2), this.now);
    if (kind === 'teleport') side.teleported(this.now);
    if (kind === 'send') this.sent[who].push(side.takeNote(this.now));
    if (kind === 'deliver-late' && incoming.length > value) side.receive(incoming.at(-1 - value)!, this.now);
    if (kind === 'send-and-deliver') this.pass(who);
  }

  /** A perfect network, on which only due notes are sent. */
  runFor(ms: number): void {
    for (const end = this.now + ms; ; this.now += 10) {
      for (let who; (who = this.sides.findIndex((side) => side.isNoteDue(this.now))) >= 0;) this.pass(who);
      if (this.now >= end) return;
    }
  }

  private pass(from: number): void {
    const note = this.sides[from].takeNote(this.now);
    if (this.sent[from].push(note) > 1000) throw new Error('The two sides never come to rest.');
    this.sides[1 - from].receive(note, this.now);
  }
}

const weights = {
  'send-and-deliver': 10,
  wait: 6,
  move: 4,
  'deliver-late': 4,
  send: 3,
  snapshot: 1,
  teleport: 1,
  solid: 1,
};
interface Step {
  kind: keyof typeof weights;
  who: number;
  value: number;
}
const anyKind = fc.oneof(
  ...Object.entries(weights).map(([kind, weight]) => ({ weight, arbitrary: fc.constant(kind as Step['kind']) })),
);
const anyHistory = fc.array(fc.record({ kind: anyKind, who: fc.nat(1), value: fc.nat(CELLS - 1) }), {
  maxLength: 200,
  size: 'max',
});

function after(history: Step[]): Pair {
  const pair = new Pair();
  for (const step of history) pair.apply(step);
  return pair;
}

describe('under any loss, delay, repetition and reordering', () => {
  test('two peers in sight of each other are not both silent, even for an instant', () => {
    let silentSteps = 0;
    const property = fc.property(anyHistory, (history) => {
      const pair = new Pair();
      return history.every((step) => {
        pair.apply(step);
        if (pair.silent.includes(false)) return true;
        silentSteps++;
        return !pair.inSight;
      });
    });
    fc.assert(property, runs);
    expect(silentSteps).toBeGreaterThan(1000);
  });

  test('a peer in sight is woken within one repeat interval of the network coming back', () => {
    let woken = 0;
    const property = fc.property(anyHistory, fc.nat(1), (history, who) => {
      const pair = after(history);
      pair.apply({ kind: 'move', who, value: pair.cells[1 - who] });
      pair.apply({ kind: 'send', who, value: 0 });
      if (pair.silent.includes(true)) woken++;
      pair.runFor(REPEAT_INTERVAL_MS);
      expect(pair.silent).toEqual([false, false]);
    });
    fc.assert(property, runs);
    expect(woken).toBeGreaterThan(20);
  });

  test('peers who stand still come to rest, and are silent exactly if they are out of sight', () => {
    const property = fc.property(anyHistory, (history) => {
      const pair = after(history);
      pair.runFor(1000);
      expect(pair.silent).toEqual([!pair.inSight, !pair.inSight]);
      expect(pair.sides.map((side) => side.deadline)).toEqual([undefined, undefined]);
    });
    fc.assert(property, runs);
  });
});

test('whatever notes arrive, ours stay in range and tell a new cell only once an offer interval', () => {
  const anyCell = fc.oneof(fc.nat(CELLS), fc.constant(NO_CELL));
  const anyTurn = fc.record({
    cell: fc.nat(CELLS - 1),
    roundsAhead: fc.oneof(fc.nat(1), fc.nat(NOTE_MAXIMA.round)),
    note: fc.record({ cell: anyCell, peerCell: anyCell, wantsAnswer: fc.nat(1) }),
  });
  const fields = Object.keys(NOTE_MAXIMA) as (keyof FrontierNote)[];
  let offers = 0;
  const property = fc.property(fc.array(anyTurn, { maxLength: 100, size: 'max' }), (turns) => {
    const side = new Agreement(frontiers);
    let last = side.takeNote(0);
    let toldAt = -Infinity;
    return turns.every(({ cell, roundsAhead, note }, turn) => {
      const now = turn * 20;
      side.setCell(cell, now);
      side.receive({ ...note, round: (last.round + roundsAhead) & NOTE_MAXIMA.round }, now);
      const ours = side.takeNote(now);
      if (ours.cell !== NO_CELL && (ours.round !== last.round || ours.cell !== last.cell)) {
        if (now - toldAt < OFFER_INTERVAL_MS) return false;
        toldAt = now;
        offers++;
      }
      last = ours;
      return fields.every((field) => ours[field] >= 0 && ours[field] <= NOTE_MAXIMA[field]);
    });
  });
  fc.assert(property, runs);
  expect(offers).toBeGreaterThan(500);
});
