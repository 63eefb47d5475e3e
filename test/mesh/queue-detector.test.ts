import { Random } from '../../src/common';
import { QueueDetector } from '../../src/mesh/queue-detector';

const feed = (detector: QueueDetector, count: number, ping: () => number): boolean[] =>
  Array.from({ length: count }, () => detector.note(ping(), 0.05));

test('slow first pings do not hide the first queue', () => {
  const detector = new QueueDetector();
  feed(detector, 8, () => 85);
  feed(detector, 10, () => 58);
  expect(feed(detector, 8, () => 70)).toContain(true);
});

test('jitter is seldom taken for a queue', () => {
  const detector = new QueueDetector();
  const random = new Random(1);
  const alarms = feed(detector, 2400, () => random.between(50, 70)).filter(Boolean);
  expect(alarms.length).toBeLessThan(0.02 * 2400);
});
