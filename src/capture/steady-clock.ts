/** No connection is this quiet. A longer step is a pause between matches or a clock that was set, and is cut short. */
const LONGEST_STEP_MS = 10_000;

/** Makes of a capture's times ones that count from the first, never go back, and never leap. */
export class SteadyClock {
  /** The capture's time minus ours. */
  epochMs: number | undefined;
  private now = 0;

  at(timeMs: number): number {
    const step = timeMs - (this.epochMs ??= timeMs) - this.now;
    this.now += Math.min(Math.max(step, 0), LONGEST_STEP_MS);
    if (Math.abs(step) > LONGEST_STEP_MS) this.epochMs = timeMs - this.now;
    return this.now;
  }
}
