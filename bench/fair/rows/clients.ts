import { measureLag, type Recording, type Window } from '../../../src/lag';
import { Random } from '../../../src/common';
import { type Duel, duel } from '../duel';
import { type Finding, finding, mapBoth, noHigher } from '../findings';
import { type Situation, SITUATIONS, strafeBoth } from '../situations';
import { timed, Traffic } from '../traffic';
import { bothWays, inSession, settle } from '../venue';

const [ADJUST_MS, MEASURE_MS] = [1500, 3000];

export async function clients(): Promise<Finding[]> {
  const { traffic, runs } = await inSession(async (session) => {
    const capture = await session.lab.capture();
    const duels = await bothWays((meshed) => duel(session, meshed, {}));
    await settle();
    const runs = await bothWays(async (meshed) => {
      const match = duels[meshed ? 'meshed' : 'plain'];
      const windows: Window[] = [];
      for (const situation of SITUATIONS) {
        const random = new Random(situation.name);
        await situation.enter(match);
        await strafeBoth(match, random, situation.movers.length > 0 ? ADJUST_MS : 0);
        windows.push(
          await timed(() => strafeBoth(match, random, situation.movers.length > 0 ? MEASURE_MS : ADJUST_MS)),
        );
      }
      return { match, windows, drops: dropsOf(match) };
    });
    return { runs, traffic: await Traffic.of(capture) };
  });

  const lags = SITUATIONS.flatMap(({ name, movers }, n) =>
    movers.map((mover) => {
      const lagMs = mapBoth(runs, ({ match, windows }) => {
        const [client, rival] = [traffic.atClient(match.client), match.rival.recording];
        const lag = mover === 'rival' ? measureLag(client, rival, windows[n]) : measureLag(rival, client, windows[n]);
        return lag?.displayLagMs ?? NaN;
      });
      return noHigher(`${name}, ${mover === 'rival' ? 'sees' : 'is seen'} with a lag of ms`, lagMs);
    }),
  );
  const passed = mapBoth(runs, ({ match, windows }) =>
    SITUATIONS.filter((situation, n) => wasIn(situation, traffic.atClient(match.client), windows[n])),
  );
  const broken = traffic.brokenRules(runs.meshed.match);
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

export function dropsOf({ client, venue }: Duel): number {
  const atServer = venue.server.log.match(/ClientDisconnect/g) ?? [];
  return Math.max(atServer.length, client.log.match(/ERROR:/g)?.length ?? 0);
}

/** The game went on receiving snapshots, and they showed the situation. */
export function wasIn({ shows }: Situation, { levels }: Recording, { fromMs, toMs }: Window): boolean {
  return levels[0].snapshots.some(({ timeMs, snapshot }) => timeMs > fromMs && timeMs < toMs && shows(snapshot.ps));
}
