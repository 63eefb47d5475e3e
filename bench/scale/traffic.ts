import { mean } from '../../src/common';
import { type DriverOptions, HEADER_BYTES, type Participant, type Simulation } from '../../src/sim';
import { DRAWS_FROM_MESH, FPS, meshedPeers, type TracedMap, withCrowd } from './crowd';
import { TimedSidecar } from './timed-sidecar';

/** A pose with nothing riding on it, which is all that a broadcast or the ideal would have to send. */
const BARE_POSE_BYTES = 63 + HEADER_BYTES;
const KEEP_ALIVES_PER_SECOND = 1;
const NO_LIMIT_KBIT = 100_000;
/** Players of each kind that are measured, at most. Lifting the limit for all 64 would cost minutes. */
const SAMPLE = 8;
const CENSUS_MS = 50;
/** For the rates to reach the limit. */
const SETTLING_MS = 1500;

export interface Rate {
  readonly packets: number;
  readonly kbit: number;
}

export interface Group {
  /** Peers whose cell and ours see each other, on average. */
  readonly inSight: number;
  /** What the claim allows for, in peers: those in sight, and a keep-alive's share of a frame for each of the others. */
  readonly load: number;
  readonly sent: Rate;
  readonly ideal: Rate;
  readonly cpuPercent: number;
}

/** Per player and second, to peers. */
export interface Traffic {
  readonly count: number;
  readonly broadcast: Rate;
  readonly unlimited: Group;
  readonly limited: Group;
  /** Of all ordered pairs, at the end. */
  readonly meshedShare: number;
}

const posesTo = (peers: number): Rate => ({ packets: FPS * peers, kbit: (FPS * peers * 8 * BARE_POSE_BYTES) / 1000 });

/** Of the first players, every other one has no upload limit. */
export function measureTraffic(traced: TracedMap, count: number, seed: number, windowMs: number): Traffic {
  const settings = (index: number) => {
    if (index >= 2 * SAMPLE) return {};
    const maxUpload = index % 2 === 0 ? NO_LIMIT_KBIT : undefined;
    return {
      ...DRAWS_FROM_MESH,
      sidecar: { maxUpload, core: (options) => new TimedSidecar(options) } satisfies DriverOptions,
    };
  };
  return withCrowd({ traced, count, seed, settings }, ({ sim, players }) => {
    const measured = players.slice(0, 2 * SAMPLE);
    sim.run(SETTLING_MS);
    const before = measured.map((player) => totals(sim, player));
    const sights = census(sim, measured, windowMs);
    const after = measured.map((player) => totals(sim, player));

    const group = (parity: number): Group => {
      const members = [...measured.keys()].filter((index) => index % 2 === parity);
      const perMs = (key: keyof Totals): number => mean(members.map((i) => after[i][key] - before[i][key])) / windowMs;
      const inSight = mean(members.map((index) => sights[index]));
      return {
        inSight,
        load: inSight + ((count - 1 - inSight) * KEEP_ALIVES_PER_SECOND) / FPS,
        sent: { packets: 1000 * perMs('packets'), kbit: 8 * perMs('bytes') },
        ideal: posesTo(inSight),
        cpuPercent: 100 * perMs('cpuMs'),
      };
    };
    const meshedShare = mean(players.map(meshedPeers)) / (count - 1);
    return { count, broadcast: posesTo(count - 1), unlimited: group(0), limited: group(1), meshedShare };
  });
}

type Totals = Record<'packets' | 'bytes' | 'cpuMs', number>;

function totals(sim: Simulation, player: Participant): Totals {
  const sum = { packets: 0, bytes: 0, cpuMs: (player.sidecar as TimedSidecar).cpuMs };
  for (const peer of sim.players.filter((other) => other !== player)) {
    const { packets, bytes } = sim.route(player, peer).sent;
    sum.packets += packets;
    sum.bytes += bytes;
  }
  return sum;
}

/** Runs for `ms`, and returns the mean number of players in sight of each of the first ones, by the server's positions. */
function census(sim: Simulation, measured: readonly Participant[], ms: number): number[] {
  const { avatars, map } = sim.server.level;
  const cells = sim.players.map(() => -1);
  const sights = measured.map(() => 0);
  for (let elapsed = 0; elapsed < ms; elapsed += CENSUS_MS) {
    sim.run(CENSUS_MS);
    for (const [index, { game }] of sim.players.entries()) {
      const cell = map.visibility.clusterAt(avatars[game.clientNum!]!.eye);
      if (cell >= 0) cells[index] = cell;
    }
    for (const index of sights.keys()) {
      sights[index] += cells.filter((cell, other) => other !== index && map.visibility.sees(cells[index], cell)).length;
    }
  }
  return sights.map((sum) => (sum * CENSUS_MS) / ms);
}

/** The power of `load` with which a cost grows: the slope of a least-squares line through their logarithms. */
export function growth(groups: readonly Group[], cost: (group: Group) => number): number {
  const centred = (values: number[]): number[] => values.map((value) => value - mean(values));
  const xs = centred(groups.map(({ load }) => Math.log(load)));
  const ys = centred(groups.map((group) => Math.log(cost(group))));
  return mean(xs.map((x, i) => x * ys[i])) / mean(xs.map((x) => x * x));
}
