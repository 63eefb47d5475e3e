import { bestShift, Recording, type Track, trueTrack } from '../../src/lag';
import type { Frame } from '../../src/player';
import type { Participant, Simulation } from '../../src/sim';
import { mean, type Vec3 } from '../../src/common';
import { EntityType } from '../../src/q3proto';
import { isInView } from '../field-of-view';
import { DRAWS_FROM_MESH, meshedPeers, type TracedMap, withCrowd } from './crowd';
import { bitsOf, BusiestSecond, UplinkTaps } from './uplinks';

const WATCHER_EVERY = 8;
/** Coprime with the frames of a snapshot interval, so that the samples fall evenly within it. */
const FRAME_EVERY = 3;
/** About half a second. Fewer frames of a player do not give a lag. */
const MIN_SAMPLES = 20;
/** A player who stands still, or is jostled on the spot, looks the same at any lag. */
const UNDER_WAY = { units: 25, inMs: 200 };
/** Both runs measure the same stretch of the trace, after the links are up and the rates have settled. */
const WINDOW_OPENS_MS = 5000;
/** The truth about a frame takes the mover's later snapshots. */
const TAIL_MS = 300;

type Side = 'inView' | 'outOfView';
type Points = { timeMs: number; origin: Vec3 }[];

export interface PairLag {
  readonly lagMs: number;
  readonly samples: number;
}

export interface CrowdLag {
  /** By watcher and mover. */
  readonly pairs: Record<Side, Map<string, PairLag>>;
  /** Of any player, from its first packet on. */
  readonly busiestKbit: number;
  readonly meshedShare: number;
  readonly configstringChars: number;
  readonly peersInSnapshot: number;
  /** How well the players followed the trace, if there is one. */
  readonly following: { readonly meanDistance: number; readonly secondsPerLoss: number } | undefined;
}

/** What one player's screen shows of the others, by slot. */
class Watcher {
  readonly seen: Record<Side, Map<number, Points>> = { inView: new Map(), outOfView: new Map() };
  readonly peersDrawn: number[] = [];
  private frames = 0;

  see({ ps, entities }: Frame, timeMs: number): void {
    if (this.frames++ % FRAME_EVERY !== 0) return;
    const players = entities.filter(({ state }) => state.eType === EntityType.PLAYER);
    this.peersDrawn.push(players.length);
    for (const { state, origin } of players) {
      const seen = this.seen[isInView(ps, origin) ? 'inView' : 'outOfView'];
      if (!seen.has(state.number)) seen.set(state.number, []);
      seen.get(state.number)!.push({ timeMs, origin });
    }
  }
}

/** The track must also be unbroken over all the shifts that `bestShift` tries. */
function wasUnderWay(truth: Track, timeMs: number): boolean {
  if (!truth.covers(timeMs - 500, timeMs + 50)) return false;
  const [from, to] = [truth.at(timeMs - UNDER_WAY.inMs)!, truth.at(timeMs)!];
  return Math.hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]) >= UNDER_WAY.units;
}

/** Keeps only what `trueTrack` needs: 64 whole recordings would not fit in memory. */
function recordOwnMovement(player: Participant): Recording {
  const recording = new Recording();
  player.on.gamestate = (gamestate, now) => recording.received({ gamestate }, now);
  player.on.snapshot = (snapshot, now) => recording.received({ snapshot: { ...snapshot, entities: [] } }, now);
  player.on.usercmds = (usercmds, now) => recording.sent({ usercmds }, now);
  return recording;
}

/** Everybody has the default options. */
export function measureCrowdLag(
  traced: TracedMap,
  count: number,
  seed: number,
  windowMs: number,
  sidecars: boolean,
): CrowdLag {
  const recordings: Recording[] = [];
  const seconds: BusiestSecond[] = [];
  const taps = new UplinkTaps();
  const joined = (sim: Simulation, player: Participant): void => {
    const busiest = new BusiestSecond();
    seconds.push(busiest);
    recordings.push(recordOwnMovement(player));
    taps.add(sim, player, (datagram) => (busiest.add(bitsOf(datagram), sim.now), datagram));
  };

  // The rules checker watches the first.
  const settings = (index: number) =>
    index % WATCHER_EVERY === 0 ? { ...DRAWS_FROM_MESH, ...(index === 0 && { sidecar: {} }) } : {};

  return withCrowd({ traced, count, seed, sidecars, settings, joined }, ({ sim, players, followers }) => {
    sim.run(Math.max(0, WINDOW_OPENS_MS - sim.now));
    const watchers = new Map(players.filter((_, i) => i % WATCHER_EVERY === 0).map((it) => [it, new Watcher()]));
    for (const [player, watcher] of watchers) player.on.frame = (frame) => watcher.see(frame, sim.now);
    sim.run(windowMs);
    for (const player of watchers.keys()) player.on.frame = undefined;
    sim.run(TAIL_MS);

    const pairs: CrowdLag['pairs'] = { inView: new Map(), outOfView: new Map() };
    for (const [index, mover] of players.entries()) {
      const truth = trueTrack(recordings[index]);
      for (const [{ name }, { seen }] of watchers) {
        for (const side of ['inView', 'outOfView'] as const) {
          const all = seen[side].get(mover.game.clientNum!) ?? [];
          const points = all.filter(({ timeMs }) => wasUnderWay(truth, timeMs));
          const lagMs = points.length >= MIN_SAMPLES ? bestShift(points, truth) : undefined;
          if (lagMs !== undefined) pairs[side].set(`${name} sees ${mover.name}`, { lagMs, samples: points.length });
        }
      }
    }
    const tally = followers?.tally;
    return {
      pairs,
      busiestKbit: Math.max(...seconds.map(({ kbit }) => kbit)),
      meshedShare: mean(players.map(meshedPeers)) / (count - 1),
      configstringChars: sim.server.configstringChars,
      peersInSnapshot: mean([...watchers.values()].flatMap(({ peersDrawn }) => peersDrawn)),
      following: tally && {
        meanDistance: tally.distance / tally.samples,
        secondsPerLoss: tally.samples / 20 / tally.lost,
      },
    };
  });
}

export interface Comparison {
  readonly pairs: number;
  /** Means over the pairs, each counting for as long as it was watched. */
  readonly plainMs: number;
  readonly meshedMs: number;
  /** The pair whose lag is highest as a share of its own in the plain game. */
  readonly worst: { readonly pair: string; readonly plainMs: number; readonly meshedMs: number } | undefined;
}

/** Over the pairs that both runs could measure. */
export function compare(plain: CrowdLag, meshed: CrowdLag, side: Side): Comparison {
  const both = [...meshed.pairs[side]].flatMap(([pair, { lagMs, samples }]) => {
    const plainMs = plain.pairs[side].get(pair)?.lagMs;
    return plainMs === undefined ? [] : [{ pair, plainMs, meshedMs: lagMs, samples }];
  });
  const weighted = (key: 'plainMs' | 'meshedMs'): number =>
    mean(both.map((it) => it[key] * it.samples)) / mean(both.map(({ samples }) => samples));
  const worst = both.toSorted((a, b) => a.meshedMs / a.plainMs - b.meshedMs / b.plainMs).at(-1);
  return { pairs: both.length, plainMs: weighted('plainMs'), meshedMs: weighted('meshedMs'), worst };
}
