import { Heap } from 'heap-js';

interface Entry<T> {
  readonly time: number;
  readonly order: number;
  readonly item: T;
}

/** Things that wait for their time. Those with equal times keep the order in which they were added. */
export class EventQueue<T> {
  private readonly heap = new Heap<Entry<T>>((a, b) => a.time - b.time || a.order - b.order);
  private added = 0;

  /** The time of the earliest. */
  get deadline(): number | undefined {
    return this.heap.peek()?.time;
  }

  add(time: number, item: T): void {
    this.heap.push({ time, order: this.added++, item });
  }

  /** Takes out the earliest. */
  take(): T | undefined {
    return this.heap.pop()?.item;
  }

  /** Takes out what is due, earliest first, including whatever is added meanwhile. */
  *due(now: number): Generator<T> {
    while (this.deadline !== undefined && this.deadline <= now) yield this.take()!;
  }
}
