import { type NamedMap, type Participant, type ParticipantOptions, type Simulation, simulate } from '../../src/sim';
import type { TraceSample } from '../../src/survey';
import { Sidecar, type SidecarOptions } from '../../src/sidecar';
import { Followers, roam } from './movement';

export const FPS = 125;
export const SERVER_DELAY_MS = 25;
export const PEER_DELAY_MS = 3;

/** Each arrival costs every client two commands, and the server drops one who is 64 behind. */
const JOIN_INTERVAL_MS = 30;
const LINKING_LIMIT_MS = 15_000;
/** An OpenArena map's models, sounds and settings take about this many characters more than the model's. */
const MAP_CONFIGSTRING = { index: 32, chars: 1000 };

/**
 * Half of a run's cost would be pictures that nobody looks at. On a server that rewinds for shots, a sidecar sends and
 * receives as ever but leaves the picture alone, unless its player has turned rewinding off.
 */
const REWINDING = { serverinfo: { g_delagHitscan: '1' } };
export const DRAWS_FROM_MESH = { userinfo: { cg_delag: '0' } };

export interface TracedMap extends NamedMap {
  readonly trace: readonly TraceSample[] | undefined;
}

export interface CrowdOptions {
  readonly traced: TracedMap;
  readonly count: number;
  readonly seed: number;
  readonly sidecars?: boolean;
  /** What one player has other than the defaults. */
  readonly settings?: (index: number) => Partial<ParticipantOptions>;
  /** Called as each player arrives, before it has sent anything. */
  readonly joined?: (sim: Simulation, player: Participant, index: number) => void;
}

export interface Crowd {
  readonly sim: Simulation;
  readonly players: readonly Participant[];
  readonly followers: Followers | undefined;
}

/** The rules checker decodes all of a sidecar's traffic again. */
export const uncheckedCore = (options: SidecarOptions): Sidecar => new Sidecar(options);

/** How many of the others this player's sidecar is meshed with. */
export const meshedPeers = ({ sidecar }: Participant): number => sidecar?.peers().filter((it) => it.meshed).length ?? 0;

/** Fills a server, and runs `scenario` once all play and their links are up, or have had their time. */
export function withCrowd<T>(options: CrowdOptions, scenario: (crowd: Crowd) => T): T {
  const { traced, count, seed, sidecars = true, settings, joined } = options;
  return simulate({ seed, sidecars, maps: [traced], peers: { delayMs: PEER_DELAY_MS }, server: REWINDING }, (sim) => {
    sim.server.setConfigstring(MAP_CONFIGSTRING.index, 'x'.repeat(MAP_CONFIGSTRING.chars));
    const followers = traced.trace && new Followers(sim, traced.trace, count);
    for (let index = 0; index < count; index++) {
      const player = sim.join({
        name: `player${index}`,
        fps: FPS,
        link: { delayMs: SERVER_DELAY_MS },
        sidecar: { core: uncheckedCore },
        ...settings?.(index),
      });
      if (followers) followers.add(player);
      else roam(sim, player);
      joined?.(sim, player, index);
      sim.run(JOIN_INTERVAL_MS);
    }
    const { players } = sim;
    const isReady = (player: Participant): boolean =>
      player.playing && (!sidecars || meshedPeers(player) === count - 1);
    sim.until(() => players.every(isReady), LINKING_LIMIT_MS);

    const outcome = scenario({ sim, players, followers });
    const gone = players.find(({ playing }) => !playing);
    if (gone) throw new Error(`${gone.name} is not playing: ${gone.game.dropReason ?? gone.game.status}`);
    return outcome;
  });
}
