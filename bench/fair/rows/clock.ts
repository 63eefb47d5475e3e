import { mean } from '../../../src/common';
import { ARENA_NAME } from '../../../src/arena';
import { sleep } from '../../../src/lab/engines';
import { runExperiment, settle, timed, Traffic } from '../../../src/lab/match';
import { dropsOf, type Duel, duelWithoutCheats, hold, missesDuring, reenter } from '../../../src/lab/plays';
import type { Recording, Window } from '../../../src/lag';
import { bothWays, mapBoth } from '../both';
import { type Finding, finding, noHigher, noLower } from '../findings';
import { evenPercent, usercmdsIn } from '../usercmds';

const MEASURE_MS = 3000;
/** In thousandths. The game's own nudges make up to this much over the time measured. */
const SAME_SPEED = 3;

const STEPS: readonly { name: string; enter(duel: Duel): Promise<unknown> }[] = [
  { name: 'at first', enter: async () => {} },
  { name: 'after map_restart', enter: (duel) => reenter(duel, 'map_restart 0') },
  { name: 'after a map change', enter: (duel) => reenter(duel, `map ${ARENA_NAME}`) },
];

/** On a server without cheats the engine resets `timescale` whenever it loads a map or gets a systeminfo. */
export async function clock(): Promise<Finding[]> {
  const { traffic, runs } = await runExperiment(async (experiment) => {
    const capture = await experiment.lab.capture();
    const runs = await bothWays(async (meshed) => {
      const duel = await duelWithoutCheats(experiment, meshed);
      const { client, rival } = duel;
      const steps: { window: Window; timescale: string; misses: number }[] = [];
      for (const { enter } of STEPS) {
        await enter(duel);
        await settle();
        let window!: Window;
        const misses = await missesDuring(client, async () => {
          window = await timed(() => hold(client, ['moveup'], () => sleep(MEASURE_MS)));
        });
        steps.push({ window, misses, timescale: await client.cvar('timescale') });
      }
      const drops = dropsOf(duel);
      rival.command('team spectator');
      await settle();
      return { duel, steps, drops, alone: await client.cvar('timescale') };
    });
    return { runs, traffic: await Traffic.of(capture) };
  });

  const sent = mapBoth(runs, ({ duel }) => traffic.atClient(duel.client));
  const both = <T>(n: number, figure: (recording: Recording, window: Window) => T) => ({
    plain: figure(sent.plain, runs.plain.steps[n].window),
    meshed: figure(sent.meshed, runs.meshed.steps[n].window),
  });
  const broken = traffic.brokenRules(runs.meshed.duel);
  for (const line of broken.slice(0, 5)) console.error(line);
  return [
    ...STEPS.flatMap(({ name }, n) => {
      const [timescale, speed] = [mapBoth(runs, ({ steps }) => steps[n].timescale), both(n, speedOf)];
      return [
        finding(`${name}, timescale`, timescale, '1.0001', timescale.meshed === '1.0001'),
        noLower(`${name}, usercmds of 8 ms, %`, both(n, evenPercent), 1),
        finding(
          `${name}, speed of the game's clock`,
          mapBoth(speed, (it) => it.toFixed(4)),
          `1 ±0.00${SAME_SPEED}`,
          Math.abs(speed.meshed - 1) <= SAME_SPEED / 1000,
        ),
      ];
    }),
    noHigher(
      'prediction misses',
      mapBoth(runs, ({ steps }) => steps.reduce((sum, { misses }) => sum + misses, 0)),
    ),
    finding(
      'with no peer in sight, timescale',
      mapBoth(runs, ({ alone }) => alone),
      '1',
      runs.meshed.alone === '1',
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

/** The slope of usercmd time against real time. */
function speedOf(recording: Recording, window: Window): number {
  const points = usercmdsIn(recording, window).flatMap(({ usercmd, sentMs }) =>
    sentMs === undefined ? [] : [[sentMs, usercmd.serverTime]],
  );
  const [x, y] = [0, 1].map((axis) => mean(points.map((point) => point[axis])));
  return mean(points.map(([a, b]) => (a - x) * (b - y))) / mean(points.map(([a]) => (a - x) ** 2));
}
