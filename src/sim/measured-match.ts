import { type Lag, type Metered, PairMeter } from '../lag';
import { Counters } from '../sidecar';
import { type Filter, InterestStudy, type MeshCounts, SidecarStudy } from '../virtual';
import type { Participant, ParticipantOptions } from './participant';
import type { Simulation } from './simulation';

const JOINING_LIMIT_MS = 20_000;
/** For the links to be made and the games' clocks to settle. */
const SETTLING_MS = 3000;
/** The lag meter looks this far past a frame, to see where the mover went. */
const AFTERMATH_MS = 500;

interface Counts extends MeshCounts {
  readonly realSnapshots: number;
  readonly insertedSnapshots: number;
}

export interface MeasuredPlayer extends Counts {
  readonly clientNum: number;
  readonly name: string;
  readonly sidecar: boolean;
}

export interface MatchFigures {
  readonly players: MeasuredPlayer[];
  readonly pairs: (Lag & { readonly watcher: MeasuredPlayer; readonly mover: MeasuredPlayer })[];
}

interface Member extends Metered {
  readonly participant: Participant;
  readonly counts: () => Counts;
}

/** A simulated match of which lag and traffic are taken: `join` all, `settle`, `play` as often as needed, `finish`. */
export class MeasuredMatch {
  private readonly study: InterestStudy;
  private readonly members: Member[] = [];
  private meter!: PairMeter<Member>;
  private before: Counts[] = [];

  constructor(
    private readonly sim: Simulation,
    filter?: Filter,
  ) {
    this.study = new InterestStudy(filter, sim);
  }

  /** Waits until the server has given it a slot, so that slots follow the order of the calls. */
  join(options: ParticipantOptions): Participant {
    const { sim, members } = this;
    const study = new SidecarStudy(this.study);
    const sidecar = options.sidecar !== false && { ...options.sidecar, study };
    const participant = sim.join({ ...options, sidecar, records: true });
    let snapshots = 0;
    participant.on.snapshot = () => snapshots++;
    const counts = (): Counts => {
      const counters = participant.sidecar?.counters ?? Object.assign(new Counters(), { realSnapshots: snapshots });
      const { realSnapshots, insertedSnapshots } = counters;
      return { realSnapshots, insertedSnapshots, ...study.counts(counters) };
    };
    const recordings = [participant.recording];
    members.push({ id: members.length, participant, counts, recordings, openedAt: sim.now, closedAt: Infinity });
    sim.until(() => sim.server.clients.length === members.length, JOINING_LIMIT_MS);
    return participant;
  }

  /** All that is measured comes after this. */
  settle(): void {
    const { sim, members } = this;
    sim.until(() => members.every(({ participant }) => participant.playing), JOINING_LIMIT_MS);
    this.run(SETTLING_MS);
    this.before = members.map(({ counts }) => counts());
    this.meter = new PairMeter(() => true, sim.now);
    for (const member of members) this.meter.add(member);
  }

  play(ms: number): void {
    this.run(ms);
    this.meter.advance(this.sim.now);
  }

  /** Throws if a sidecar has broken a rule. */
  finish(): MatchFigures {
    const { sim, meter, members, before } = this;
    const players = members.map(({ participant: { game, name, sidecar }, counts }, i) => ({
      clientNum: game.clientNum!,
      name,
      sidecar: sidecar !== undefined,
      ...difference(counts(), before[i]),
    }));
    const endMs = sim.now;
    this.run(AFTERMATH_MS);
    meter.measureUpTo(endMs);
    sim.finish();
    return {
      players,
      pairs: meter.pairs.map(({ watcher, mover, lags }) => ({
        ...lags[0],
        watcher: players[watcher],
        mover: players[mover],
      })),
    };
  }

  private run(ms: number): void {
    this.sim.run(ms);
    this.study.throwIfFailed();
    for (const { participant } of this.members) {
      const { name, game } = participant;
      if (game.status !== 'active') throw new Error(`${name} is not in the match: ${game.dropReason ?? game.status}`);
    }
  }
}

function difference(after: Counts, before: Counts): Counts {
  const keys = Object.keys(after) as (keyof Counts)[];
  return Object.fromEntries(keys.map((key) => [key, after[key] - before[key]])) as Record<keyof Counts, number>;
}
