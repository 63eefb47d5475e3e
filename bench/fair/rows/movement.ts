import { mean } from '../../../src/common';
import { sleep } from '../../../src/lab/engines';
import { GRAVITY, runExperiment, settle, timed, Traffic } from '../../../src/lab/match';
import { type Duel, hold, missesDuring, startDuel } from '../../../src/lab/plays';
import type { Recording, Window } from '../../../src/lag';
import { ENTITYNUM_NONE } from '../../../src/q3proto';
import { bothWays, mapBoth } from '../both';
import { type Finding, finding, noHigher, noLower } from '../findings';
import { evenPercent } from '../usercmds';

const JUMPS = 20;
/** The last part of a jump, in units a second either way, from which its top is worked out. */
const NEAR_TOP = 25;

/** The real client runs in circles and jumps, on baseq3, with another player in sight. */
export async function movement(): Promise<Finding[]> {
  const runs = await runExperiment(async (experiment) => {
    const capture = await experiment.lab.capture();
    const duels = await bothWays((meshed) => startDuel(experiment, meshed, { game: 'baseq3' }));
    await settle();
    const played = await bothWays(async (meshed) => {
      const duel = duels[meshed ? 'meshed' : 'plain'];
      let window!: Window;
      const misses = await missesDuring(duel.client, async () => (window = await timed(() => hop(duel))));
      return { duel, window, misses };
    });
    const traffic = await Traffic.of(capture);
    return mapBoth(played, ({ duel, window, misses }) => {
      const atServer = traffic.atServer(duel.match.server, duel.client);
      return { misses, even: evenPercent(atServer, window), heights: jumpHeights(atServer, window) };
    });
  });

  const heights = mapBoth(runs, (run) => run.heights);
  const [lowest, highest] = [Math.min(...heights.plain), Math.max(...heights.plain)];
  const range = (all: readonly number[]): string =>
    `${mean(all).toFixed(2)} (${Math.min(...all).toFixed(2)} to ${Math.max(...all).toFixed(2)})`;
  const typical = mean(heights.meshed);
  return [
    noLower(
      'usercmds of 8 ms at the server, %',
      mapBoth(runs, (run) => run.even),
      1,
    ),
    finding(
      'mean jump height, units',
      mapBoth(heights, range),
      "in the plain game's range",
      typical >= lowest && typical <= highest,
    ),
    noHigher(
      'prediction misses',
      mapBoth(runs, (run) => run.misses),
    ),
  ];
}

async function hop({ client }: Duel): Promise<void> {
  await hold(client, ['forward', 'left'], async () => {
    for (let jump = 0; jump < JUMPS; jump++) {
      await hold(client, ['moveup'], () => sleep(100));
      await sleep(750);
    }
  });
}

/** By the server's playerstates. The one nearest to the top of a jump is carried on to the top. */
export function jumpHeights({ levels }: Pick<Recording, 'levels'>, { fromMs, toMs }: Window): number[] {
  const states = levels[0].snapshots
    .filter(({ timeMs }) => timeMs > fromMs && timeMs < toMs)
    .map((it) => it.snapshot.ps);
  const floor = Math.min(...states.map(({ origin }) => origin[2]));
  const heights: number[] = [];
  let measured = false;
  for (const { origin, velocity, groundEntityNum } of states) {
    if (groundEntityNum !== ENTITYNUM_NONE) measured = false;
    else if (!measured && Math.abs(velocity[2]) < NEAR_TOP) {
      heights.push(origin[2] - floor + velocity[2] ** 2 / (2 * GRAVITY));
      measured = true;
    }
  }
  return heights;
}
