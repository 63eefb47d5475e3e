/** Things that wait for their time. Those with equal times keep the order in which they were added. */
export class Schedule<T> {
  private readonly entries: { time: number; item: T }[] = [];

  /** The time of the earliest. */
  get deadline(): number | undefined {
    return this.entries.at(0)?.time;
  }

  add(time: number, item: T): void {
    // New entries belong at or near the end.
    const before = this.entries.findLastIndex((entry) => entry.time <= time);
    this.entries.splice(before + 1, 0, { time, item });
  }

  /** Takes out what is due, earliest first, including whatever is added meanwhile. */
  *due(now: number): Generator<T> {
    while (this.entries.length > 0 && this.entries[0].time <= now) yield this.entries.shift()!.item;
  }
}
