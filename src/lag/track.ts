import { lerp, type Vec3 } from '../common';

export interface Point {
  readonly timeMs: number;
  readonly origin: Vec3;
}

/** The index of the last item whose time is not after `time`, or -1. */
export function lastUpTo<T>(items: readonly T[], time: number, timeOf: (item: T) => number): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (timeOf(items[middle]) <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** A position over time: unbroken stretches of points joined by straight lines, with nothing known between them. */
export class Track {
  private readonly points: (Point & { readonly stretch: number })[] = [];
  private stretch = 0;

  /** Points come in order of time. */
  add({ timeMs, origin }: Point): void {
    this.points.push({ timeMs, origin, stretch: this.stretch });
  }

  /** The next point is not joined to the last. */
  interrupt(): void {
    this.stretch++;
  }

  at(timeMs: number): Vec3 | undefined {
    const index = this.indexAt(timeMs);
    const [from, to] = [this.points[index], this.points.at(index + 1)];
    if (index < 0 || to?.stretch !== from.stretch) return undefined;
    return lerp(from.origin, to.origin, (timeMs - from.timeMs) / (to.timeMs - from.timeMs));
  }

  /** Whether one stretch spans all of the time between the two. */
  covers(fromMs: number, toMs: number): boolean {
    const first = this.indexAt(fromMs);
    return first >= 0 && this.points.at(this.indexAt(toMs) + 1)?.stretch === this.points[first].stretch;
  }

  private indexAt(timeMs: number): number {
    return lastUpTo(this.points, timeMs, (point) => point.timeMs);
  }
}
