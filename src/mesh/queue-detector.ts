/** A ping includes a wait for the server's frame, which goes through all its lengths in about this many samples. */
const SAMPLES = 8;
export const MIN_RISE_MS = 4;
/** In seconds: how soon the usual ping follows one that is lower or higher, and how soon its spread is learnt. */
const FOLLOW = { down: 1, up: 20, spread: 5 };

/** Tells a queue on the uplink from jitter: the ping stands above its usual value by more than it usually strays. */
export class QueueDetector {
  private samples: number[] = [];
  private ping = 0;
  private usual: number | undefined;
  private spread = 1;

  /** `seconds` is the time since the last sample. True while there is a queue. */
  note(ms: number, seconds: number): boolean {
    if (this.samples.push(ms) > SAMPLES) this.samples.shift();
    if (this.samples.length < SAMPLES) return false;
    // The worst is left out: one lost or late packet is no queue.
    this.ping = (this.samples.reduce((sum, it) => sum + it) - Math.max(...this.samples)) / (SAMPLES - 1);
    const rise = this.ping - (this.usual ??= this.ping);
    const limit = Math.max(MIN_RISE_MS, 3 * this.spread);
    this.usual += (Math.min(rise, limit) * seconds) / (rise < 0 ? FOLLOW.down : FOLLOW.up);
    // The first pings are slow, while the game loads and the links are made. They must not hide the first queue.
    if (rise < -2 * limit) this.accept();
    this.spread += ((Math.min(Math.abs(rise), limit) - this.spread) * seconds) / FOLLOW.spread;
    return rise > limit;
  }

  /** The present ping is the usual one from now on. */
  accept(): void {
    this.usual = this.ping;
  }
}
