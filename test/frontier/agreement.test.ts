import { Agreement, Frontiers, NO_CELL, OFFER_INTERVAL_MS, REPEAT_INTERVAL_MS } from '../../src/frontier';
import { corridor } from './matrices';

/** Between cells 0 and 19 the sets are 0 to 9 and 11 to 19. */
const frontiers = new Frontiers(corridor(20));

/** Delivers due notes at once until none is left, and counts them. */
function exchange(a: Agreement, b: Agreement, now: number): number {
  let notes = 0;
  for (; a.isNoteDue(now) || b.isNoteDue(now); notes++) {
    if (notes > 20) throw new Error('The two sides never come to rest.');
    const [from, to] = a.isNoteDue(now) ? [a, b] : [b, a];
    to.receive(from.takeNote(now), now);
  }
  return notes;
}

function standingAt(cell: number): Agreement {
  const side = new Agreement(frontiers);
  side.setCell(cell, 0);
  return side;
}

function agreed(): [Agreement, Agreement] {
  const [a, b] = [standingAt(0), standingAt(19)];
  exchange(a, b, 0);
  return [a, b];
}

const silence = (...sides: Agreement[]) => sides.map((side) => side.mayStaySilent);

test('three notes agree a frontier, and each side waits for its acknowledgement', () => {
  const [a, b] = [standingAt(0), standingAt(19)];
  b.receive(a.takeNote(0), 10);
  const answer = b.takeNote(10);
  expect(silence(a, b)).toEqual([false, false]);
  a.receive(answer, 20);
  expect(silence(a, b)).toEqual([true, false]);
  b.receive(a.takeNote(20), 30);
  expect(silence(a, b)).toEqual([true, true]);
  expect([a.deadline, b.deadline]).toEqual([undefined, undefined]);
});

test('while a frontier holds, notes repeat the agreed pair wherever we go', () => {
  const [a] = agreed();
  for (const cell of [1, 5, 9, -1, 3]) {
    a.setCell(cell, 1000);
    expect([a.mayStaySilent, a.deadline]).toEqual([true, undefined]);
    expect(a.takeNote(1000)).toEqual({ round: 0, cell: 0, peerCell: 19, wantsAnswer: 0 });
  }
});

test('stepping out wakes the peer, and a new frontier follows', () => {
  const [a, b] = agreed();
  a.setCell(10, 1000);
  expect(a.mayStaySilent).toBe(false);
  expect(exchange(a, b, 1000)).toBe(3);
  expect(silence(a, b)).toEqual([true, true]);
  expect([a.lastBreak, b.lastBreak]).toEqual([
    { at: 1000, byPeer: false },
    { at: 1000, byPeer: true },
  ]);
});

test('a wake-up is repeated until it is answered', () => {
  const [a, b] = agreed();
  a.setCell(18, 1000);
  for (let now = 1000; now < 2000; now += REPEAT_INTERVAL_MS) {
    expect(a.deadline).toBeLessThanOrEqual(now);
    a.takeNote(now);
    expect(a.deadline).toBe(now + REPEAT_INTERVAL_MS);
  }
  exchange(a, b, 2000);
  expect(silence(a, b)).toEqual([false, false]);
  expect([a.deadline, b.deadline]).toEqual([undefined, undefined]);
});

test('a break is told at once, though the next offer has to wait', () => {
  const [a, b] = agreed();
  a.setCell(10, 50);
  const wakeUp = a.takeNote(50);
  expect(wakeUp.cell).toBe(NO_CELL);
  b.receive(wakeUp, 50);
  exchange(a, b, 50);
  expect(silence(a, b)).toEqual([false, false]);
  expect(a.deadline).toBe(OFFER_INTERVAL_MS);
  exchange(a, b, OFFER_INTERVAL_MS);
  expect(silence(a, b)).toEqual([true, true]);
});

test('no frontier is kept or agreed while one snapshot holds the other player', () => {
  const [a, b] = agreed();
  a.setPeerInSnapshot(true, 1000);
  exchange(a, b, 1000);
  a.setPeerInSnapshot(true, 2000);
  expect(exchange(a, b, 2000)).toBe(0);
  expect(silence(a, b)).toEqual([false, false]);
  a.setPeerInSnapshot(false, 3000);
  exchange(a, b, 3000);
  expect(silence(a, b)).toEqual([true, true]);
});

test('a teleport voids the frontier, even one that stays inside it', () => {
  const [a, b] = agreed();
  a.teleported(1000);
  a.setCell(4, 1000);
  b.receive(a.takeNote(1000), 1000);
  expect(silence(a, b)).toEqual([false, false]);
  expect(b.takeNote(1000).peerCell).toBe(4);
});

test('an offer that we have outrun is never acknowledged as a frontier', () => {
  const [a, b] = [standingAt(0), standingAt(19)];
  b.receive(a.takeNote(0), 10);
  a.setCell(18, 15);
  a.receive(b.takeNote(10), 20);
  b.receive(a.takeNote(20), 30);
  expect(silence(a, b)).toEqual([false, false]);
  expect(a.lastBreak).toBeUndefined();
});

test('an unknown cell breaks the frontier and is not offered', () => {
  const [a, b] = agreed();
  a.setCell(20, 1000);
  exchange(a, b, 1000);
  expect(silence(a, b)).toEqual([false, false]);
  expect(a.takeNote(2000).cell).toBe(NO_CELL);
});

test('a map without visibility data tells the peer no cell', () => {
  const side = new Agreement(new Frontiers({ ...corridor(20), hasData: false }));
  side.setCell(3, 0);
  expect(side.takeNote(0).cell).toBe(NO_CELL);
});

function agreedInRound(round: number): [Agreement, Agreement] {
  const [a, b] = [standingAt(0), standingAt(19)];
  for (const side of [a, b]) {
    for (const step of [round >> 1, round])
      side.receive({ round: step, cell: NO_CELL, peerCell: NO_CELL, wantsAnswer: 0 }, 0);
  }
  exchange(a, b, 0);
  expect([a.takeNote(0).round, ...silence(a, b)]).toEqual([round, true, true]);
  return [a, b];
}

test('rounds wrap', () => {
  const [a, b] = agreedInRound(0xffff);
  a.setCell(10, 1000);
  exchange(a, b, 1000);
  expect(b.takeNote(1000)).toEqual({ round: 0, cell: 19, peerCell: 10, wantsAnswer: 0 });
});

test.each([0, 1, 0x8000, 0xffff])('a side that starts afresh finds the other in round %i', (round) => {
  const [, b] = agreedInRound(round);
  const fresh = standingAt(18);
  exchange(fresh, b, 1000);
  expect(silence(fresh, b)).toEqual([false, false]);
  fresh.setCell(2, 2000);
  exchange(fresh, b, 2000);
  expect(silence(fresh, b)).toEqual([true, true]);
});
