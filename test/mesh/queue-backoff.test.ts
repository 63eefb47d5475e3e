import { QueueBackoff } from '../../src/mesh/queue-backoff';

function grow(backoff: QueueBackoff, seconds: number): number {
  for (let step = 0; step < 20 * seconds; step++) backoff.grow(0.05);
  return backoff.rate;
}

test('after a cut the rate lingers where the queue began, and then leaves it behind', () => {
  const backoff = new QueueBackoff(600, 160, 930);
  backoff.cut();
  const peak = grow(backoff, 5);
  backoff.cut();
  expect(backoff.rate).toBeCloseTo(0.75 * peak);
  expect(grow(backoff, 3) / peak).toBeCloseTo(1, 1);
  expect(grow(backoff, 4) / peak).toBeCloseTo(1, 1);
  expect(grow(backoff, 6)).toBe(930);
});

test('a spell of congestion that takes the rate to its floor is over within 20 s', () => {
  const backoff = new QueueBackoff(930, 160, 930);
  for (let cuts = 0; cuts < 10; cuts++) backoff.cut();
  expect(backoff.rate).toBe(160);
  expect(grow(backoff, 20)).toBe(930);
});
