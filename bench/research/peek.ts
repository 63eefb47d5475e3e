// The peeker's advantage: how much sooner one who comes round a corner sees the other than the other sees them.

import { mean, type Vec3 } from '../../src/common';
import type { Script } from '../../src/player';
import { simulate } from '../../src/sim';
import { align } from '../table';
import { kind, machine, meanAndError, network, opponentOnScreen, range, SETTING } from './setting';

const SETTLING_MS = 4000;
const KEY = 127;
/** The holder looks from the arena's hall along its east corridor, which then turns south. The peeker runs north. */
const HOLDER = { origin: [192, 192, 24] as Vec3, yaw: 0 };
const CORRIDOR_X = 768;
const IN_VIEW_Y = 120;
/** Long enough for the server to stop showing a peeker who has left, and for the sidecars to fall silent. */
const WAIT_MS = [1000, 1400] as const;

/** Where the peeker waits. The line of sight is at 77, and the PVS ends at -112. */
export const APPROACHES = { 'from just behind the corner': 20, 'from beyond the PVS': -170 };

/** One run: for each peek, the advantage in ms. */
export function peeks(meshed: readonly boolean[], hidingY: number, count: number, seed: string): number[] {
  return simulate({ ...network(seed), server: { game: 'baseq3' } }, (sim) => {
    let heading: 'out' | 'back' = 'back';
    // It faces west, so its right is north.
    const script: Script = ({ ps }) => {
      const y = ps.origin[1];
      return { right: heading === 'out' ? (y < IN_VIEW_Y ? KEY : 0) : y > hidingY ? -KEY : 0 };
    };
    const places = [{ start: { origin: [CORRIDOR_X, hidingY, 24] as Vec3, yaw: 180 }, script }, { start: HOLDER }];
    const seenAt: (number | undefined)[] = [];
    const sees = [false, false];
    for (const [i, place] of places.entries()) {
      sim.run(sim.random.between(0, 100));
      const player = sim.join({ name: `player${i}`, ...place, predicts: i === 0, ...machine(meshed[i]) });
      player.on.frame = (frame) => {
        sees[i] = opponentOnScreen(frame) !== undefined;
        if (sees[i]) seenAt[i] ??= sim.now;
      };
    }
    sim.run(SETTLING_MS);

    return range(count).map(() => {
      if (sees.includes(true)) throw new Error('the peeker is not hidden');
      seenAt.length = 0;
      heading = 'out';
      if (sim.until(() => !sees.includes(false)) === Infinity) throw new Error('the two never saw each other');
      const advantageMs = seenAt[1]! - seenAt[0]!;
      heading = 'back';
      sim.until(() => !sees.includes(true));
      sim.run(sim.random.between(...WAIT_MS) + 2 * (IN_VIEW_Y - hidingY));
      return advantageMs;
    });
  });
}

export function peekersAdvantage({ runs, count }: { runs: number; count: number }): string {
  const rows = [
    [false, false],
    [true, true],
    [true, false],
    [false, true],
  ].map((meshed) => {
    console.error(`Peeking: ${meshed.map(kind).join(' at ')}`);
    const cells = Object.values(APPROACHES).map((hidingY) =>
      meanAndError(range(runs).map((run) => mean(peeks(meshed, hidingY, count, `peek ${run}`)))),
    );
    return [...meshed.map(kind), ...cells];
  });
  return [
    `The peeker's advantage in ms, scripted and simulated: ${SETTING}.`,
    `${runs} runs of ${count} peeks; ± is the standard error.`,
    align([['Peeker', 'Holder', ...Object.keys(APPROACHES)], ...rows], 2),
  ].join('\n');
}
