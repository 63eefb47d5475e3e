import type { EventLoop } from './event-loop';

/** Keeps a wake-up from falling a rounding error short of its deadline. */
const HAIR_MS = 1e-6;

/** A process's own clock: it has another origin than the server's, and may run at another rate. */
export class ProcessClock {
  private readonly rate: number;

  constructor(
    private readonly loop: EventLoop,
    private origin: number,
    driftPpm: number,
  ) {
    this.rate = 1 + driftPpm / 1e6;
  }

  get now(): number {
    return this.origin + this.loop.now * this.rate;
  }

  /** The simulation's time at which this clock shows `time`. */
  when(time: number): number {
    return (time - this.origin) / this.rate + HAIR_MS;
  }

  setBack(ms: number): void {
    this.origin -= ms;
  }
}
