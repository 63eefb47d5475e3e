import type { Vec3 } from '../common';
import type { Visibility } from '../bsp';
import { Frontiers, type Frontier } from '../frontier';

/** Every player's origin at one moment. */
export type TraceSample = readonly Vec3[];
/** A player whose position is not known is left out. */
export type PartialSample = readonly (Vec3 | undefined)[];

export interface MessageCounts {
  readonly messages: { readonly broadcast: number; readonly frontier: number; readonly ideal: number };
  /** Samples of a pair that was silent though its cells see each other. */
  readonly missed: number;
  /** The share of eye positions that lie in solid. It is high if the trace belongs to another map. */
  readonly solidShare: number;
}

const EYE_HEIGHT = 26;

interface MatchState {
  /** By player, and by pair of players. */
  readonly cells: number[];
  readonly held: (Frontier | undefined)[];
}

/** Counts two messages for each sample of each pair that has to talk. Agreement on a frontier is instant. */
export class MessageCounter {
  private readonly frontiers: Frontiers;
  private readonly messages = { broadcast: 0, frontier: 0, ideal: 0 };
  private readonly matches = new WeakMap<object, MatchState>();
  private missed = 0;
  private eyes = 0;
  private eyesInSolid = 0;

  constructor(private readonly visibility: Visibility) {
    this.frontiers = new Frontiers(visibility);
  }

  get counts(): MessageCounts {
    const { messages, missed, eyes, eyesInSolid } = this;
    return { messages: { ...messages }, missed, solidShare: eyes === 0 ? 0 : eyesInSolid / eyes };
  }

  /** Samples of different matches may come in any mix, if each brings an object that stands for its match. */
  add(origins: PartialSample, match: object = this): void {
    const { visibility, frontiers, messages, matches } = this;
    if (!matches.has(match)) matches.set(match, { cells: [], held: [] });
    const { cells, held } = matches.get(match)!;
    for (const [player, origin] of origins.entries()) {
      if (!origin) continue;
      const cell = visibility.clusterAt([origin[0], origin[1], origin[2] + EYE_HEIGHT]);
      this.eyes++;
      if (cell < 0) this.eyesInSolid++;
      cells[player] = cell < 0 ? (cells[player] ?? -1) : cell;
    }

    for (let i = 0, pair = 0; i < origins.length; i++) {
      for (let j = 0; j < i; j++, pair++) {
        if (!origins[i] || !origins[j]) continue;
        const visible = visibility.sees(cells[i], cells[j]);
        messages.broadcast += 2;
        if (visible) messages.ideal += 2;

        const frontier = held[pair];
        if (frontier?.ours.has(cells[i]) && frontier.theirs.has(cells[j])) {
          if (visible) this.missed++;
        } else {
          messages.frontier += 2;
          held[pair] = frontiers.between(cells[i], cells[j]);
        }
      }
    }
  }
}
