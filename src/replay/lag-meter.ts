import { drawnFrames, type Lag, measureLag, type Recording, type Window } from '../lag';
import type { ReplayedConnection } from './replayed-connection';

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

interface Pair {
  /** The ids of their connections. */
  readonly watcher: number;
  readonly mover: number;
  readonly plain: Piece[];
  readonly meshed: Piece[];
}

/** Measures each pair of players of a match, as captured and behind the sidecars, over the same stretches of time. */
export class LagMeter {
  private readonly measured = new Map<string, Pair>();
  /** Those that play in this piece. */
  private connections: ReplayedConnection[] = [];
  private fromMs = 0;

  get pairs(): { watcher: number; mover: number; plain: Lag; meshed: Lag }[] {
    return [...this.measured.values()]
      .sort((a, b) => a.watcher - b.watcher || a.mover - b.mover)
      .map((pair) => ({ ...pair, plain: combine(pair.plain), meshed: combine(pair.meshed) }));
  }

  /** `now` is how far the replay has come, and `opened` are the connections that are new since the last call. */
  advance(opened: readonly ReplayedConnection[], now: number): void {
    this.connections.push(...opened);
    if (now >= this.fromMs + PIECE_MS + MARGIN_MS) this.measureUpTo(this.fromMs + PIECE_MS);
  }

  measureUpTo(toMs: number): void {
    const { connections } = this;
    const window = { fromMs: this.fromMs, toMs };
    for (const watcher of connections) {
      for (const mover of connections) {
        if (playTogether(watcher, mover)) this.measure(watcher, mover, window);
      }
    }
    for (const { plain, meshed } of connections)
      for (const each of [plain, meshed]) forgetBefore(each, toMs - MARGIN_MS);
    this.connections = connections.filter(({ closedAt }) => closedAt >= toMs);
    this.fromMs = toMs;
  }

  private measure(watcher: ReplayedConnection, mover: ReplayedConnection, window: Window): void {
    const travel = travelSeen(watcher.plain, mover.entry.gamestate?.clientNum ?? -1, window);
    if (travel < LEAST_TRAVEL_UNITS) return;
    const plain = measureLag(watcher.plain, mover.plain, window);
    const meshed = plain && measureLag(watcher.meshed, mover.meshed, window);
    if (!plain || !meshed) return;
    const key = `${watcher.entry.id} ${mover.entry.id}`;
    const pair = this.measured.get(key) ?? { watcher: watcher.entry.id, mover: mover.entry.id, plain: [], meshed: [] };
    this.measured.set(key, pair);
    pair.plain.push({ ...plain, travel });
    pair.meshed.push({ ...meshed, travel });
  }
}

const playTogether = (a: ReplayedConnection, b: ReplayedConnection): boolean =>
  a !== b && a.userinfos === b.userinfos && a.openedAt < b.closedAt && b.openedAt < a.closedAt;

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
