import { EventQueue } from './event-queue';

/** Virtual time, in milliseconds. It jumps from one action to the next, and equal times keep their order. */
export class EventLoop {
  now = 0;
  private readonly queue = new EventQueue<() => void>();

  at(time: number, action: () => void): void {
    this.queue.add(Math.max(time, this.now), action);
  }

  after(ms: number, action: () => void): void {
    this.at(this.now + ms, action);
  }

  every(ms: number, action: () => void): void {
    this.after(ms, () => {
      action();
      this.every(ms, action);
    });
  }

  /** Runs the earliest action. False if there is none up to `time`. */
  step(time: number): boolean {
    const { deadline } = this.queue;
    if (deadline === undefined || deadline > time) return false;
    this.now = deadline;
    this.queue.take()!();
    return true;
  }

  runUntil(time: number): void {
    while (this.step(time));
    this.now = time;
  }

  run(ms: number): void {
    this.runUntil(this.now + ms);
  }
}

/** One deadline that keeps moving. */
export class Timer {
  private time: number | undefined;

  constructor(
    private readonly loop: EventLoop,
    private readonly ring: () => void,
  ) {}

  set(time: number | undefined): void {
    if (time === this.time) return;
    this.time = time;
    if (time === undefined) return;
    this.loop.at(time, () => {
      if (this.time !== time) return;
      this.time = undefined;
      this.ring();
    });
  }
}
