import { mean } from '../../src/common';
import { sleep } from '../../src/lab/engines';
import { KEY, runExperiment, timed } from '../../src/lab/match';
import { MACHINEGUN, Range } from '../../src/lab/plays';
import type { Window } from '../../src/lag';
import type { Script } from '../../src/player';
import { ENTITYNUM_NONE } from '../../src/q3proto';
import { bothWays, mapBoth } from '../fair/both';
import { finding, noHigher, untargeted } from '../fair/findings';
import { jumpHeights } from '../fair/rows/movement';
import { MESHED, PLAIN, type Row } from './row';
import { hitsAsWell } from './score';

const PHASE_MS = 12_000;
const RECOVERY_MS = 1000;
/** What `cg_showmiss` reports. */
const MISS_UNITS = 0.1;

/** Jumps to the left and to the right in turn. */
function hop(): Script {
  let side = KEY;
  let landed = false;
  return ({ ps }) => {
    const stands = ps.groundEntityNum !== ENTITYNUM_NONE;
    if (stands && !landed) side = ps.origin[0] > 0 ? -KEY : KEY;
    landed = stands;
    return { right: side, up: stands && side * ps.velocity[0] > 100 * KEY ? KEY : 0 };
  };
}

/**
 * The gunner stops and goes while a peer joins and the shift rises, then hops without a rest. In the midst of that the
 * mesh is cut, so that the shift has to fall on the run.
 */
export const movement: Row = async (server) => {
  const runs = await runExperiment((experiment) =>
    bothWays(async (meshed) => {
      const range = await Range.open(experiment, server);
      const options = meshed ? MESHED : PLAIN;
      const hopping = hop();
      let mark = -1;
      const orders = { gun: MACHINEGUN, mark: () => mark, moves: hopping };
      const gunner = await range.gunner('gunner', { ...options, predicts: true }, orders, 100);
      const { client } = gunner;
      const misses: { at: number; by: number }[] = [];
      client.onFrame = ({ now, predictionError: by }) => by > MISS_UNITS && misses.push({ at: now, by });

      client.script = (frame) => (frame.now % 2500 < 1000 ? hopping(frame) : {});
      const rising = await timed(async () => {
        mark = (await range.target('target', options)).slot;
        await range.startTargets();
        await sleep(PHASE_MS);
      });
      gunner.start();
      const steady = await timed(() => sleep(PHASE_MS));
      client.toPeers?.change({ cut: true });
      const falling = await timed(() => sleep(RECOVERY_MS));
      const after = await timed(() => sleep(PHASE_MS));
      return { gunner, misses, phases: { rising, steady, falling, after } };
    }),
  );

  type Phase = keyof typeof runs.plain.phases;
  const during = <T extends { at: number }>(all: readonly T[], { fromMs, toMs }: Window): T[] =>
    all.filter(({ at }) => at >= fromMs && at < toMs);
  const misses = (phase: Phase) => mapBoth(runs, (run) => during(run.misses, run.phases[phase]));
  const missCount = (phase: Phase) => mapBoth(misses(phase), ({ length }) => length);
  const shots = (phase: Phase) => mapBoth(runs, ({ gunner, phases }) => during(gunner.shots, phases[phase]));
  const heights = mapBoth(runs, ({ gunner: { client }, phases }) =>
    jumpHeights(client.recording, { fromMs: phases.rising.fromMs, toMs: phases.after.toMs }),
  );
  const [lowest, highest] = [Math.min(...heights.plain), Math.max(...heights.plain)];
  const spread = (all: readonly number[]): string =>
    `${mean(all).toFixed(2)} (${Math.min(...all).toFixed(2)} to ${Math.max(...all).toFixed(2)})`;
  const typical = mean(heights.meshed);
  return [
    finding(
      'jump height, units',
      mapBoth(heights, spread),
      "in the plain game's range",
      typical > lowest - 0.01 && typical < highest + 0.01,
    ),
    noHigher('prediction misses while a peer joins', missCount('rising')),
    noHigher('while hopping and shooting', missCount('steady')),
    noHigher('in the second after a cut', missCount('falling')),
    untargeted(
      'their sum, units',
      mapBoth(misses('falling'), (all) => all.reduce((sum, { by }) => sum + by, 0)),
      1,
    ),
    noHigher('later', missCount('after')),
    hitsAsWell('before the cut', shots('steady')),
    hitsAsWell('from a second after it', shots('after')),
  ];
};
