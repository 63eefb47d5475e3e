/** Timers of 1 ms are half of that late on average, and Windows' 15.6 ms make it about 8. */
const COARSE = { fromMs: 4, untilMs: 2.5 };
/** No single stall counts for much. */
const SAMPLE = { weight: 0.1, mostMs: 16 };

/** Learns whether the shell's timer rings on time. */
export class TimerWatch {
  coarse = false;
  private lateMs = 0;

  note(deadline: number | undefined, now: number): void {
    if (deadline === undefined || now < deadline) return;
    this.lateMs += SAMPLE.weight * (Math.min(now - deadline, SAMPLE.mostMs) - this.lateMs);
    this.coarse = this.lateMs > (this.coarse ? COARSE.untilMs : COARSE.fromMs);
  }
}
