import { Worker } from 'node:worker_threads';

const UNSET = 0n;

// Sleeps until the time in the shared cell, or until that changes.
const SLEEPER = `
  const { parentPort, workerData: cell } = require('node:worker_threads');
  for (;;) {
    const due = Atomics.load(cell, 0);
    const leftMs = due === 0n ? Infinity : Number(due - process.hrtime.bigint()) / 1e6;
    if (leftMs > 0) Atomics.wait(cell, 0, due, leftMs);
    else if (Atomics.compareExchange(cell, 0, due, 0n) === due) parentPort.postMessage(null);
  }`;

/** Milliseconds of the monotonic clock that all threads share. */
export function monotonicMs(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}

/**
 * A timer finer than Node's, whose steps of 1 ms are a third of a short path. `Atomics.wait` takes fractions but blocks,
 * so a thread of its own does the waiting and the event loop stays free to note when packets come in.
 */
export class FineTimer {
  private readonly cell = new BigInt64Array(new SharedArrayBuffer(8));
  private readonly sleeper = new Worker(SLEEPER, { eval: true, workerData: this.cell });

  constructor(ring: () => void) {
    this.sleeper.on('message', ring);
  }

  /** Resolves when the thread runs. Until then the timer rings late. */
  readonly ready = new Promise<void>((resolve) => this.sleeper.once('online', resolve));

  /** Replaces the time at which to ring, on the clock of `monotonicMs`. */
  set(timeMs: number | undefined): void {
    const due = timeMs === undefined ? UNSET : BigInt(Math.ceil(timeMs * 1e6));
    if (Atomics.exchange(this.cell, 0, due) !== due) Atomics.notify(this.cell, 0);
  }

  async close(): Promise<void> {
    await this.sleeper.terminate();
  }
}
