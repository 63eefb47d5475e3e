// What Windows' coarse timers cost: the same simulated duels with timers of 1 ms and of 15.6 ms.

import { mean } from '../src/common';
import { type Lag, measureLag } from '../src/lag';
import { Arena } from '../src/arena';
import { strafe } from '../src/player';
import { type ParticipantOptions, simulate, type SimulationOptions } from '../src/sim';
import { align } from './table';
import { conclude } from './verdicts';

const SEEDS = [1, 2, 3];
const WINDOW = { fromMs: 6000, toMs: 16_000 };
const WINDOWS_TIMER_MS = 15.6;
/** Of the gain with fine timers. */
const LEAST_SHARE = 0.9;
const MOST_BAD_SHARE = 0.01;

interface Case {
  readonly name: string;
  readonly peers?: SimulationOptions['peers'];
  readonly player?: Partial<ParticipantOptions>;
  readonly watcherFps?: number;
}

const ROUGH = { delayMs: 25, jitterMs: 5, loss: 0.03 };
const CASES: readonly Case[] = [
  { name: 'both at 125 fps' },
  // At one rate, each pose comes at the same point of the watcher's frame. In these it comes at any.
  { name: '60 fps watches 125', watcherFps: 60 },
  { name: '250 fps watches 60', watcherFps: 250, player: { fps: 60 } },
  { name: '144 fps watches 125', watcherFps: 144 },
  { name: 'that, 25 ms apart, 5 ms jitter, 3% loss', watcherFps: 144, peers: ROUGH, player: { link: ROUGH } },
];

/** With no timer there are no sidecars. */
function lagOf(
  { peers, player, watcherFps = 125 }: Case,
  timerMs?: number,
): Pick<Lag, 'displayLagMs' | 'reactionMs' | 'badShare'> {
  const both = { ...player, records: true, sidecar: timerMs === undefined ? (false as const) : { timerMs } };
  const runs = SEEDS.map((seed) =>
    simulate({ seed, ...(peers && { peers }) }, (sim) => {
      const mover = sim.join({ ...both, name: 'mover', start: Arena.duel[0], script: strafe(sim.random.fork('keys')) });
      const watcher = sim.join({ ...both, name: 'watcher', fps: watcherFps, start: Arena.duel[1] });
      sim.run(WINDOW.toMs + 500);
      return measureLag(watcher.recording, mover.recording, WINDOW)!;
    }),
  );
  const of = (figure: keyof Lag): number => mean(runs.map((run) => run[figure]));
  return { displayLagMs: of('displayLagMs'), reactionMs: of('reactionMs'), badShare: of('badShare') };
}

const results = CASES.map((each) => ({
  name: each.name,
  ways: [undefined, 1, WINDOWS_TIMER_MS].map((timerMs) => lagOf(each, timerMs)),
}));
const rows = results.map(({ name, ways }) => [
  name,
  ways.map(({ displayLagMs }) => displayLagMs.toFixed(1)).join(' / '),
  ways.map(({ reactionMs }) => reactionMs.toFixed(1)).join(' / '),
  ways.map(({ badShare }) => (100 * badShare).toFixed(1)).join(' / '),
]);
conclude(
  [align([[`plain / 1 ms / ${WINDOWS_TIMER_MS} ms`, 'display lag, ms', 'reaction, ms', 'bad frames, %'], ...rows], 1)],
  results.map(({ name, ways: [plain, fine, coarse] }) => {
    const figures = ['displayLagMs', 'reactionMs'] as const;
    const share = Math.min(...figures.map((it) => (plain[it] - coarse[it]) / (plain[it] - fine[it])));
    return {
      met: share >= LEAST_SHARE && coarse.badShare <= Math.max(plain.badShare, MOST_BAD_SHARE),
      text: `${name}: ${(100 * share).toFixed(0)}% of the gain is kept (target: ${100 * LEAST_SHARE}%, with no more bad frames than 1% or the plain game)`,
    };
  }),
);
