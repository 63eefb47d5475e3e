import { runExperiment } from '../../../src/lab/match';
import { ON_THE_PLATFORM, ride } from '../../../src/lab/plays';
import { bothWays, GAMES, mapBoth } from '../both';
import { type Finding, finding } from '../findings';

/** The lift's round trip. */
const RIDE_MS = 4000;

export async function lifts(): Promise<Finding[]> {
  const rides = [];
  for (const game of GAMES)
    rides.push(await runExperiment((it) => bothWays((meshed) => ride(it, game, meshed, RIDE_MS))));
  return rides.flatMap((gaps, n) =>
    (['own', 'other'] as const).map((who) => {
      const worst = mapBoth(gaps, (it) => (it[who].length > 0 ? Math.max(...it[who].map(Math.abs)) : NaN));
      const what = `${GAMES[n]}, ${who === 'own' ? 'we ride' : 'a peer rides'}, widest gap to the platform, units`;
      return finding(
        what,
        mapBoth(worst, (gap) => gap.toFixed(2)),
        `under ${ON_THE_PLATFORM}`,
        worst.meshed < ON_THE_PLATFORM,
      );
    }),
  );
}
