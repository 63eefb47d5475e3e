export interface Reading<T> {
  readonly at: number;
  readonly value: T;
}

/** Hands out what went in `delayMs` ago or earlier. It keeps a reading every `stepMs` at most. */
export class DelayLine<T> {
  private readonly waiting: Reading<T>[] = [];
  private released: Reading<T> | undefined;

  constructor(
    private readonly delayMs: number,
    private readonly stepMs = 0,
  ) {}

  /** Returns the newest reading that is old enough. */
  pass(value: T, now: number): Reading<T> | undefined {
    const { waiting } = this;
    if (now >= (waiting.at(-1)?.at ?? -Infinity) + this.stepMs) waiting.push({ at: now, value });
    while (waiting[0].at <= now - this.delayMs) this.released = waiting.shift();
    return this.released;
  }
}
