import { MODS, QUAKE3E } from '../../../src/lab/engines';
import { runExperiment, settle } from '../../../src/lab/match';
import { type DuelOptions, film, startDuel } from '../../../src/lab/plays';
import { bothWays, mapBoth } from '../both';
import { type Finding, meanNoHigher, noHigher, untargeted } from '../findings';

const ROUNDS = 7;
/** Quake3e would slow down without a window. */
const CVARS = { com_maxfpsUnfocused: 125 };
const SETUPS: Readonly<Record<string, DuelOptions | undefined>> = {
  OpenArena: {},
  baseq3: { game: 'baseq3' },
  'OpenArena in Quake3e': QUAKE3E ? { clientEngine: 'quake3e' } : undefined,
  Ratmod: MODS.ratmod ? { mod: 'ratmod' } : undefined,
  baseq3a: MODS.baseq3a ? { mod: 'baseq3a' } : undefined,
};

/** The real client records while a rival is in sight. Its demo must be smooth, and its own play as it was. */
export async function demos(): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [name, options] of Object.entries(SETUPS)) {
    if (!options) continue;
    const films = await runExperiment(async (experiment) => {
      const duels = await bothWays((meshed) => startDuel(experiment, meshed, options, CVARS));
      await settle();
      return bothWays((meshed) => film(duels[meshed ? 'meshed' : 'plain'], ROUNDS));
    });
    findings.push(
      untargeted(
        `${name}: snapshots a second`,
        mapBoth(films, (it) => it.snapshotsPerSecond),
      ),
      meanNoHigher(
        'the camera steps, %',
        mapBoth(films, (it) => it.steppingShares.map((share) => 100 * share)),
        1,
      ),
      untargeted(
        'own events at the server',
        mapBoth(films, (it) => it.events.atServer),
      ),
      noHigher(
        'lost or repeated in play',
        mapBoth(films, ({ events }) => Math.abs(events.played - events.atServer)),
      ),
      noHigher(
        'prediction misses',
        mapBoth(films, (it) => it.misses),
      ),
    );
  }
  return findings;
}
