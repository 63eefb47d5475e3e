/** Each packet moves a deadline by a hair, and setting a timer costs more than that is worth. */
const SAME_MS = 0.5;

/** One timer that follows a moving deadline, in `performance.now()` time. */
export class Alarm {
  private timer: NodeJS.Timeout | undefined;
  private setFor: number | undefined;

  constructor(private readonly ring: () => void) {}

  set(deadline: number | undefined): void {
    if (deadline === this.setFor || Math.abs((deadline ?? NaN) - (this.setFor ?? NaN)) < SAME_MS) return;
    clearTimeout(this.timer);
    this.setFor = deadline;
    if (deadline === undefined) return;
    // Timers count whole milliseconds from the last one that began, so this rings within one of the deadline.
    this.timer = setTimeout(
      () => {
        this.setFor = undefined;
        this.ring();
      },
      Math.max(1, Math.ceil(deadline - performance.now())),
    );
  }
}
