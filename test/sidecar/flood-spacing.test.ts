import fc from 'fast-check';
import { FloodSpacing } from '../../src/sidecar/upstream/flood-spacing';

/** Which of the commands that arrive at these times a server with flood protection runs. */
const runs = (times: number[]) => times.map((time, i) => i === 0 || time - times[i - 1] >= 1000);

test('holds nothing back unless we have spoken ourselves', () => {
  const spacing = new FloodSpacing();
  expect([0, 10, 2000].map((now) => spacing.holds('say hi', now))).toEqual([false, false, false]);
});

test("never holds back the engine's own commands", () => {
  const spacing = new FloodSpacing();
  spacing.noteOwnCommand();
  expect(['disconnect', 'nextdl 3', 'cp 1 2', 'cpx'].map((text) => spacing.holds(text, 1))).toEqual([
    false,
    false,
    false,
    true,
  ]);
});

test('after a command of ours, the server runs each that it would have run without it, in order', () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 2500 }), { minLength: 1, maxLength: 6 }), (gaps) => {
      const typed = gaps.map((_, i) => gaps.slice(0, i + 1).reduce((a, b) => a + b));
      const spacing = new FloodSpacing();
      spacing.noteOwnCommand();
      spacing.noteAllAcknowledged(0);
      const sent: [string, number][] = [];
      for (let now = 1; now < typed.at(-1)! + 2000; now++) {
        for (const text of spacing.takeDue(now)) sent.push([text, now]);
        if (typed.includes(now) && !spacing.holds(`say ${now}`, now)) sent.push([`say ${now}`, now]);
      }
      expect(sent.map(([text]) => text)).toEqual(typed.map((time) => `say ${time}`));
      expect(runs([0, ...sent.map(([, time]) => time)]).slice(1)).toEqual(runs(typed));
    }),
    { seed: 1, numRuns: 100 },
  );
});

test('a steady stream of commands catches up', () => {
  const spacing = new FloodSpacing();
  spacing.noteOwnCommand();
  spacing.noteAllAcknowledged(0);
  const held = [300, 600, 900, 1200, 1500].map((now) => {
    spacing.takeDue(now);
    return spacing.holds('score', now);
  });
  expect(held).toEqual([true, true, true, false, false]);
});
