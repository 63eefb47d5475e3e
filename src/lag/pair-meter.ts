import { drawnFrames } from './drawn';
import { type Lag, measureLag, type Window } from './measure';
import type { Recording } from './recording';

/** A long match is measured piece by piece, so that only one piece need be in memory. */
const PIECE_MS = 60_000;
/** A measurement looks this far to either side of its window. */
const MARGIN_MS = 2000;
/** A second's run. Less, such as the push out of a teleporter, gives a figure that is mostly rounding. */
const LEAST_TRAVEL_UNITS = 320;

interface Piece extends Lag {
  /** How far the mover went in the watcher's sight. */
  readonly travel: number;
}

/** One player's connection. */
export interface Metered {
  /** Pairs are listed in the order of these. */
  readonly id: number;
  /** Its play, in each of the ways that are compared. The first decides which pairs are measured. */
  readonly recordings: readonly Recording[];
  readonly openedAt: number;
  /** Infinite while it is known to go on. */
  readonly closedAt: number;
}

export interface MeteredPair {
  /** The ids of their connections. */
  readonly watcher: number;
  readonly mover: number;
  /** One for each recording. */
  readonly lags: readonly Lag[];
}

interface Pair {
  readonly watcher: number;
  readonly mover: number;
  /** By stretch of time, and then by recording. */
  readonly pieces: Piece[][];
}

/** Measures each pair of players while their recordings grow, and empties those as it goes. */
export class PairMeter<Player extends Metered> {
  private readonly measured = new Map<string, Pair>();
  /** Those that play in this piece. */
  private readonly players = new Set<Player>();

  constructor(
    /** Is asked of any two whose times overlap. */
    private readonly watches: (watcher: Player, mover: Player) => boolean,
    private fromMs = 0,
  ) {}

  /** Those in which the watcher saw the mover move. */
  get pairs(): MeteredPair[] {
    return [...this.measured.values()]
      .sort((a, b) => a.watcher - b.watcher || a.mover - b.mover)
      .map(({ watcher, mover, pieces }) => ({
        watcher,
        mover,
        lags: pieces[0].map((_, way) => combine(pieces.map((piece) => piece[way]))),
      }));
  }

  /** Again, if it goes on after its `closedAt`. */
  add(player: Player): void {
    this.players.add(player);
  }

  /** `now` is how far the recordings have come. */
  advance(now: number): void {
    if (now >= this.fromMs + PIECE_MS + MARGIN_MS) this.measureUpTo(this.fromMs + PIECE_MS);
  }

  measureUpTo(toMs: number): void {
    const { players } = this;
    const window = { fromMs: this.fromMs, toMs };
    for (const watcher of players) {
      for (const mover of players) {
        const overlap = watcher.openedAt < mover.closedAt && mover.openedAt < watcher.closedAt;
        if (watcher !== mover && overlap && this.watches(watcher, mover)) this.measure(watcher, mover, window);
      }
    }
    for (const player of players) {
      for (const recording of player.recordings) forgetBefore(recording, toMs - MARGIN_MS);
      if (player.closedAt < toMs) players.delete(player);
    }
    this.fromMs = toMs;
  }

  private measure(watcher: Player, mover: Player, window: Window): void {
    const travel = travelSeen(watcher.recordings[0], mover.recordings[0].levels.at(0)?.clientNum ?? -1, window);
    if (travel < LEAST_TRAVEL_UNITS) return;
    const piece: Piece[] = [];
    for (const [way, recording] of watcher.recordings.entries()) {
      const lag = measureLag(recording, mover.recordings[way], window);
      if (!lag) return;
      piece.push({ ...lag, travel });
    }
    const key = `${watcher.id} ${mover.id}`;
    const pair = this.measured.get(key) ?? { watcher: watcher.id, mover: mover.id, pieces: [] };
    this.measured.set(key, pair);
    pair.pieces.push(piece);
  }
}

function travelSeen(watcher: Recording, slot: number, { fromMs, toMs }: Window): number {
  const frames = drawnFrames(watcher, slot).filter(({ timeMs }) => timeMs >= fromMs && timeMs <= toMs);
  return frames.reduce((sum, { origin: [x, y, z], continues }, i) => {
    const before = frames[i - 1]?.origin;
    return before && continues ? sum + Math.hypot(x - before[0], y - before[1], z - before[2]) : sum;
  }, 0);
}

/** Each level keeps its last snapshot and usercmd, by which a recording tells what is new. */
function forgetBefore({ levels }: Recording, timeMs: number): void {
  for (const { snapshots, usercmds } of levels) {
    snapshots.splice(
      0,
      snapshots.findLastIndex((snapshot) => snapshot.timeMs < timeMs),
    );
    usercmds.splice(
      0,
      usercmds.findLastIndex(({ sentMs = Infinity }) => sentMs < timeMs),
    );
  }
}

function combine(pieces: readonly Piece[]): Lag {
  type Weight = 'travel' | 'frames' | 'keyChanges';
  const total = (count: Weight): number => pieces.reduce((sum, piece) => sum + piece[count], 0);
  const mean = (figure: keyof Lag, count: Weight): number =>
    pieces.reduce((sum, piece) => sum + (piece[count] > 0 ? piece[figure] * piece[count] : 0), 0) / total(count);
  return {
    displayLagMs: mean('displayLagMs', 'travel'),
    reactionMs: mean('reactionMs', 'keyChanges'),
    badShare: mean('badShare', 'frames'),
    frames: total('frames'),
    keyChanges: total('keyChanges'),
  };
}
