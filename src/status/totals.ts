import { DelayLine, type Reading } from '../common';
import type { Counters } from '../sidecar';
import type { Dropped, Status, Totals } from './types';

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

interface Counts {
  readonly totals: Totals;
  readonly dropped: ReadonlyMap<string, number>;
}

const NOTHING: Counts = { totals: ZERO, dropped: new Map() };

function listOf(dropped: Counts['dropped']): Dropped[] {
  return [...dropped].map(([key, count]) => {
    const [from, reason] = key.split(': ');
    return { from, reason, count };
  });
}

/** The only way from counters to the status. The sums go on from one game's sidecar to the next. */
export class DelayedTotals {
  private readonly line: DelayLine<Counts>;
  private readonly counted = new WeakMap<Counters, Counts>();
  private sums = NOTHING;
  private released: Reading<Counts> | undefined;
  private shown: Status['delayed'] = null;

  constructor(private readonly delayMs: number) {
    this.line = new DelayLine(delayMs);
  }

  pass(all: readonly Counters[], now: number): Status['delayed'] {
    for (const counters of all) this.count(counters);
    const before = this.released;
    const after = (this.released = this.line.pass(this.sums, now));
    if (before && after && after !== before) {
      const seconds = (after.at - before.at) / 1000;
      const { totals, dropped } = after.value;
      const perSecond = each((key) => Math.round((totals[key] - before.value.totals[key]) / seconds));
      this.shown = { delayMs: this.delayMs, totals, perSecond, dropped: listOf(dropped) };
    }
    return this.shown;
  }

  private count(counters: Counters): void {
    const before = this.counted.get(counters) ?? NOTHING;
    const after = { totals: totalsOf(counters), dropped: new Map(counters.dropped) };
    this.counted.set(counters, after);
    const dropped = new Map(this.sums.dropped);
    for (const [key, count] of after.dropped) {
      dropped.set(key, (dropped.get(key) ?? 0) + count - (before.dropped.get(key) ?? 0));
    }
    this.sums = { totals: each((key) => this.sums.totals[key] + after.totals[key] - before.totals[key]), dropped };
  }
}
