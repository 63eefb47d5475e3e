interface Entry {
  readonly time: number;
  readonly order: number;
  readonly run: () => void;
}

const precedes = (a: Entry, b: Entry): boolean => a.time < b.time || (a.time === b.time && a.order < b.order);

/** Virtual time. A heap, since 64 players keep thousands of datagrams in flight. Equal times keep their order. */
export class Agenda {
  now = 0;
  private readonly heap: Entry[] = [];
  private added = 0;

  at(time: number, run: () => void): void {
    const { heap } = this;
    const entry = { time: Math.max(time, this.now), order: this.added++, run };
    let place = heap.length;
    for (; place > 0 && precedes(entry, heap[(place - 1) >> 1]); place = (place - 1) >> 1) {
      heap[place] = heap[(place - 1) >> 1];
    }
    heap[place] = entry;
  }

  runUntil(time: number): void {
    while (this.heap.length > 0 && this.heap[0].time <= time) {
      const entry = this.takeFirst();
      this.now = entry.time;
      entry.run();
    }
    this.now = time;
  }

  private takeFirst(): Entry {
    const { heap } = this;
    const first = heap[0];
    const last = heap.pop()!;
    if (last === first) return first;
    let place = 0;
    for (let child = 1; child < heap.length; child = 2 * place + 1) {
      if (child + 1 < heap.length && precedes(heap[child + 1], heap[child])) child++;
      if (precedes(last, heap[child])) break;
      heap[place] = heap[child];
      place = child;
    }
    heap[place] = last;
    return first;
  }
}

/** One deadline that keeps moving. */
export class Alarm {
  private time: number | undefined;

  constructor(
    private readonly agenda: Agenda,
    private readonly ring: () => void,
  ) {}

  set(time: number | undefined): void {
    if (time === this.time) return;
    this.time = time;
    if (time === undefined) return;
    this.agenda.at(time, () => {
      if (this.time !== time) return;
      this.time = undefined;
      this.ring();
    });
  }
}
