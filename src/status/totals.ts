import type { Counters } from '../sidecar';
import { DelayLine, type Reading } from './delay-line';
import type { Status, Totals } from './types';

const totalsOf = (counters: Counters | undefined): Totals => ({
  bytesToServer: counters?.bytes.toServer ?? 0,
  bytesFromServer: counters?.bytes.fromServer ?? 0,
  bytesToPeers: counters?.bytes.toPeers ?? 0,
  bytesFromPeers: counters?.bytes.fromPeers ?? 0,
  meshPacketsSent: counters?.meshPacketsSent ?? 0,
  meshPacketsSaved: counters?.meshPacketsSaved ?? 0,
  realSnapshots: counters?.realSnapshots ?? 0,
  insertedSnapshots: counters?.insertedSnapshots ?? 0,
  peerFramesFromMesh: counters?.peerFramesFromMesh ?? 0,
  peerFramesFromServer: counters?.peerFramesFromServer ?? 0,
});

const ZERO = totalsOf(undefined);
const KEYS = Object.keys(ZERO) as (keyof Totals)[];

function each(figure: (key: keyof Totals) => number): Totals {
  const totals = { ...ZERO };
  for (const key of KEYS) totals[key] = figure(key);
  return totals;
}

/** The only way from a sidecar's counters to the status. The sums go on from one game's sidecar to the next. */
export class DelayedTotals {
  private readonly line: DelayLine<Totals>;
  private readonly counted = new WeakMap<Counters, Totals>();
  private sums = ZERO;
  private released: Reading<Totals> | undefined;
  private shown: Status['delayed'] = null;

  constructor(private readonly delayMs: number) {
    this.line = new DelayLine(delayMs);
  }

  pass(counters: Counters | undefined, now: number): Status['delayed'] {
    if (counters) this.count(counters);
    const before = this.released;
    const after = (this.released = this.line.pass(this.sums, now));
    if (before && after && after !== before) {
      const seconds = (after.at - before.at) / 1000;
      const perSecond = each((key) => Math.round((after.value[key] - before.value[key]) / seconds));
      this.shown = { delayMs: this.delayMs, totals: after.value, perSecond };
    }
    return this.shown;
  }

  private count(counters: Counters): void {
    const before = this.counted.get(counters) ?? ZERO;
    const after = totalsOf(counters);
    this.counted.set(counters, after);
    this.sums = each((key) => this.sums[key] + after[key] - before[key]);
  }
}
