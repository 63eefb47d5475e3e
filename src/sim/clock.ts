import type { Agenda } from './agenda';

/** Keeps a wake-up from falling a rounding error short of its deadline. */
const HAIR_MS = 1e-6;

/** A process's own clock: it has another origin than the server's, and may run at another rate. */
export class Clock {
  private readonly rate: number;

  constructor(
    private readonly agenda: Agenda,
    private origin: number,
    driftPpm: number,
  ) {
    this.rate = 1 + driftPpm / 1e6;
  }

  get now(): number {
    return this.origin + this.agenda.now * this.rate;
  }

  /** The simulation's time at which this clock shows `time`. */
  when(time: number): number {
    return (time - this.origin) / this.rate + HAIR_MS;
  }

  setBack(ms: number): void {
    this.origin -= ms;
  }
}
