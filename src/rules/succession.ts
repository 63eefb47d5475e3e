const REMEMBERED = 16;

/** A real state, and the snapshot that first had it. */
export interface Step<State> {
  readonly state: State;
  /** Counts the connection's real snapshots. */
  readonly index: number;
  readonly serverTime: number;
}

export type Breach<State> =
  | { readonly kind: 'skipped' | 'repeated'; readonly real: Step<State> }
  | { readonly kind: 'altered'; readonly real: Step<State> | undefined; readonly field: string };

/**
 * One part of the real snapshots, such as an entity, on its way to the game. Each snapshot to the game must show that
 * part's current real state or its next one. States that differ only in what a sidecar may change count as one.
 */
export class Succession<State> {
  private readonly waiting: Step<State>[] = [];
  /** The last is the current one. */
  private readonly delivered: Step<State>[] = [];
  /** Decoders hand out an unchanged state as the same object, which then needs no second look. */
  private lastReal: { state: State } | undefined;
  private lastShown: { state: State; fitsCurrent: boolean } | undefined;

  constructor(
    private readonly difference: (real: State, shown: State) => string | undefined,
    private readonly onBreach: (breach: Breach<State>, shown?: State) => void,
    initial?: Step<State>,
  ) {
    if (initial) this.delivered.push(initial);
  }

  get current(): Step<State> | undefined {
    return this.delivered.at(-1);
  }

  /** No real state waits. */
  get settled(): boolean {
    return this.waiting.length === 0;
  }

  expect(state: State, index: number, serverTime: number): void {
    if (this.lastReal && this.lastReal.state === state) return;
    this.lastReal = { state };
    const last = this.waiting.at(-1) ?? this.current;
    if (!last || this.difference(last.state, state) || this.difference(state, last.state)) {
      this.waiting.push({ state, index, serverTime });
    }
  }

  see(shown: State, serverTime: number): void {
    const fits = (real: Step<State> | undefined): boolean => real !== undefined && !this.difference(real.state, shown);
    const next = this.waiting.at(0);
    // A peer who is not solid fits both sides of a change of its box. Then the time decides.
    if (next && fits(next) && (next.serverTime <= serverTime || !fits(this.current))) this.step();
    else if (this.lastShown?.fitsCurrent && this.lastShown.state === shown) return;
    else if (!fits(this.current)) {
      this.lastShown = { state: shown, fitsCurrent: false };
      return this.blame(shown, serverTime, fits);
    }
    this.lastShown = { state: shown, fitsCurrent: true };
  }

  /** Whatever came with the real snapshots up to `index` should have been shown by now. */
  settleUpTo(index: number): void {
    while (this.waiting.length > 0 && this.waiting[0].index <= index) {
      // After a skipped state the real one may come back to what the game still has.
      if (this.lastShown && !this.difference(this.waiting[0].state, this.lastShown.state)) this.step();
      else this.skip();
    }
  }

  private blame(shown: State, serverTime: number, fits: (real: Step<State>) => boolean): void {
    const ahead = this.waiting.findIndex(fits);
    for (let i = 0; i < ahead; i++) this.skip();
    if (ahead > 0) return this.step();

    const earlier = this.delivered.findLast(fits);
    if (earlier) return this.onBreach({ kind: 'repeated', real: earlier }, shown);
    // It fits no real state. Its time tells which it was meant to be.
    if (this.waiting.length > 0 && this.waiting[0].serverTime <= serverTime) this.step();
    const real = this.current;
    this.onBreach({ kind: 'altered', real, field: real ? this.difference(real.state, shown)! : 'all' }, shown);
  }

  private step(): void {
    if (this.lastShown) this.lastShown.fitsCurrent = false;
    if (this.delivered.push(this.waiting.shift()!) > REMEMBERED) this.delivered.shift();
  }

  private skip(): void {
    this.onBreach({ kind: 'skipped', real: this.waiting[0] });
    this.step();
  }
}
