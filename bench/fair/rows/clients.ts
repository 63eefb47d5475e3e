import { Random } from '../../../src/common';
import { runExperiment, settle, timed, Traffic } from '../../../src/lab/match';
import { dropsOf, startDuel } from '../../../src/lab/plays';
import { measureLag, type Recording, type Window } from '../../../src/lag';
import { bothWays, mapBoth } from '../both';
import { type Finding, finding, noHigher } from '../findings';
import { type Situation, SITUATIONS, strafeBoth } from '../situations';

const [ADJUST_MS, MEASURE_MS] = [1500, 3000];

export async function clients(): Promise<Finding[]> {
  const { traffic, runs } = await runExperiment(async (experiment) => {
    const capture = await experiment.lab.capture();
    const duels = await bothWays((meshed) => startDuel(experiment, meshed, {}));
    await settle();
    const runs = await bothWays(async (meshed) => {
      const duel = duels[meshed ? 'meshed' : 'plain'];
      const windows: Window[] = [];
      for (const situation of SITUATIONS) {
        const random = new Random(situation.name);
        await situation.enter(duel);
        await strafeBoth(duel, random, situation.movers.length > 0 ? ADJUST_MS : 0);
        windows.push(await timed(() => strafeBoth(duel, random, situation.movers.length > 0 ? MEASURE_MS : ADJUST_MS)));
      }
      return { duel, windows, drops: dropsOf(duel) };
    });
    return { runs, traffic: await Traffic.of(capture) };
  });

  const lags = SITUATIONS.flatMap(({ name, movers }, n) =>
    movers.map((mover) => {
      const lagMs = mapBoth(runs, ({ duel, windows }) => {
        const [client, rival] = [traffic.atClient(duel.client), duel.rival.recording];
        const lag = mover === 'rival' ? measureLag(client, rival, windows[n]) : measureLag(rival, client, windows[n]);
        return lag?.displayLagMs ?? NaN;
      });
      return noHigher(`${name}, ${mover === 'rival' ? 'sees' : 'is seen'} with a lag of ms`, lagMs);
    }),
  );
  const passed = mapBoth(runs, ({ duel, windows }) =>
    SITUATIONS.filter((situation, n) => wasIn(situation, traffic.atClient(duel.client), windows[n])),
  );
  const broken = traffic.brokenRules(runs.meshed.duel);
  for (const line of broken.slice(0, 5)) console.error(line);
  return [
    ...lags,
    finding(
      'situations gone through',
      mapBoth(passed, (it) => `${it.length}`),
      `all ${SITUATIONS.length}`,
      passed.meshed.length === SITUATIONS.length,
    ),
    finding(
      'times dropped',
      mapBoth(runs, ({ drops }) => `${drops}`),
      'none',
      runs.meshed.drops === 0,
    ),
    finding('rules broken', { meshed: `${broken.length}` }, 'none', broken.length === 0),
  ];
}

/** The game went on receiving snapshots, and they showed the situation. */
export function wasIn({ shows }: Situation, { levels }: Recording, { fromMs, toMs }: Window): boolean {
  return levels[0].snapshots.some(({ timeMs, snapshot }) => timeMs > fromMs && timeMs < toMs && shows(snapshot.ps));
}
