/** In one second, until the first queue is seen. */
const FIRST_GROWTH = 1.5;
/** That growth has gone about this far past the link's rate by the time that the ping shows it. */
const FIRST_OVERSHOOT = 1.2;
const CUT = 0.25;
/** How long the rate takes to return to where the queue began. */
const RETURN_SECONDS = 5;

/**
 * The rate at which the uplink is thought not to queue. After a cut it follows a cubic curve, as TCP CUBIC's window
 * does: quickly back to near the old rate, slowly through it, and ever faster beyond. So a false alarm costs little.
 */
export class QueueBackoff {
  private peak: number | undefined;
  private seconds = 0;

  constructor(
    public rate: number,
    readonly min: number,
    readonly max: number,
  ) {}

  /** For this long, more was wanted and nothing queued. */
  grow(seconds: number): void {
    this.seconds += seconds;
    const curve = 1 + CUT * (this.seconds / RETURN_SECONDS - 1) ** 3;
    const fastest = this.rate * FIRST_GROWTH ** seconds;
    this.set(Math.min(fastest, curve * (this.peak ?? Infinity)));
  }

  cut(): void {
    const isFast = this.peak === undefined || this.seconds > 2 * RETURN_SECONDS;
    this.peak = isFast ? this.rate / FIRST_OVERSHOOT : this.rate;
    this.seconds = 0;
    this.set(this.peak * (1 - CUT));
  }

  private set(rate: number): void {
    this.rate = Math.max(this.min, Math.min(this.max, rate));
  }
}
