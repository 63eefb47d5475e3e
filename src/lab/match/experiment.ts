import { ARENA_NAME, buildArena } from '../../arena';
import { type GameMap, loadMap, parseMap } from '../../bsp';
import { type Files, type Lab, OPENARENA, type Delays, type ServerOptions, sleep, withLab } from '../engines';
import { Match } from './match';
import { LiveNetwork } from './network';

/** Without `map` the match is on the arena. */
export interface MatchOptions extends ServerOptions {
  /** In place of the arena as it is built. */
  readonly arena?: Buffer;
}

/** A sidecar learns the game's clock for this long before it inserts, and a game's own clock takes as long to settle. */
const SETTLE_MS = 3000;
/** Starting the engines takes up to this much. */
const MAX_LATE_SHARE = 0.05;

/** Matches that run at the same time, so that a slow spell of the machine falls on all of them alike. */
export class Experiment {
  readonly network: LiveNetwork;
  private readonly matches: Match[] = [];
  private startedDelays: Delays | undefined;

  constructor(readonly lab: Lab) {
    this.network = new LiveNetwork(lab);
  }

  /** Delays the real clients' packets. Scripted players delay their own. */
  get delays(): Delays {
    return (this.startedDelays ??= this.lab.delays());
  }

  async match({ map, arena = buildArena(), cvars, ...options }: MatchOptions): Promise<Match> {
    const files: Files = { ...(!map && { [`maps/${ARENA_NAME}.bsp`]: arena }), ...options.files };
    const [server, loaded] = await Promise.all([
      this.lab.server({ ...options, map: map ?? ARENA_NAME, files, cvars: { sv_floodProtect: 0, ...cvars } }),
      map ? stockMap(map) : parseMap(arena),
    ]);
    const match = new Match(this, server, loaded, files);
    this.matches.push(match);
    return match;
  }

  /** No figure counts if a scripted player was dropped, or its sidecar broke a rule. */
  check(): void {
    const problems = this.matches
      .flatMap(({ scriptedClients }) => scriptedClients)
      .flatMap(({ name, problems, game }) =>
        [...problems, ...(game.dropReason ? [`dropped: ${game.dropReason}`] : [])].map((text) => `${name}: ${text}`),
      );
    if (problems.length > 0) throw new Error(problems.slice(0, 5).join('\n'));
  }
}

async function stockMap(name: string): Promise<GameMap> {
  const request = { name, game: '', baseGame: 'baseoa', paks: [], referencedPaks: [], referencedPakNames: [] };
  return (await loadMap(request, [OPENARENA])).map;
}

/**
 * Everything has stopped when this returns, so the figures can be worked out without holding up a player. `keep` names a
 * folder in which the logs and captures stay.
 */
export function runExperiment<T>(play: (experiment: Experiment) => Promise<T>, keep?: string): Promise<T> {
  return withLab(async (lab) => {
    const experiment = new Experiment(lab);
    try {
      const outcome = await play(experiment);
      experiment.check();
      const { lateShare } = experiment.network;
      if (lateShare > MAX_LATE_SHARE)
        console.error(`This machine is busy: the players ran late for ${Math.round(100 * lateShare)}% of the time.`);
      return outcome;
    } finally {
      experiment.network.close();
    }
  }, keep);
}

export const settle = (): Promise<void> => sleep(SETTLE_MS);
