import { MODS } from '../../../src/lab/engines';
import { runExperiment, settle } from '../../../src/lab/match';
import { type DuelOptions, gather, startGathering } from '../../../src/lab/plays';
import { bothWays, mapBoth } from '../both';
import { finding, type Finding, noHigher, untargeted } from '../findings';

const ROUNDS = 6;
/** The gun fires 20, and the time of the fire is known to 3%. */
const MAX_SHOTS_PER_SECOND = 20.6;
const SETUPS: Readonly<Record<string, DuelOptions | undefined>> = {
  OpenArena: {},
  baseq3: { game: 'baseq3' },
  Ratmod: MODS.ratmod ? { mod: 'ratmod' } : undefined,
  baseq3a: MODS.baseq3a ? { mod: 'baseq3a' } : undefined,
};

/** A game predicts its own pickups and shots. Inserted snapshots must not make it take one back, or play it again. */
export async function pickups(): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [name, options] of Object.entries(SETUPS)) {
    if (!options) continue;
    const heard = await runExperiment(async (experiment) => {
      const duels = await bothWays((meshed) => startGathering(experiment, meshed, options));
      await settle();
      return bothWays((meshed) => gather(duels[meshed ? 'meshed' : 'plain'], ROUNDS));
    });
    const shots = mapBoth(heard, (it) => it.shotsPerSecond);
    findings.push(
      untargeted(
        `${name}: pickups at the server`,
        mapBoth(heard, (it) => it.pickups.atServer),
      ),
      noHigher(
        'heard too often',
        mapBoth(heard, ({ pickups }) => Math.max(0, pickups.heard - pickups.atServer)),
      ),
      noHigher(
        'cries of pain',
        mapBoth(heard, (it) => it.criesOfPain),
      ),
      finding(
        'shots played a second',
        mapBoth(shots, (it) => it.toFixed(1)),
        `at most ${MAX_SHOTS_PER_SECOND}`,
        shots.meshed <= MAX_SHOTS_PER_SECOND,
      ),
    );
  }
  return findings;
}
