import { setImmediate } from 'node:timers/promises';

/** Long work that yields wherever it may be paused. No step should take more than a fraction of a slice. */
export type Steps<T> = Generator<void, T, void>;

const SLICE_MS = 0.5;

export function runAtOnce<T>(steps: Steps<T>): T {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** Lets the event loop turn between slices, so that packets keep flowing. */
export async function runInSlices<T>(steps: Steps<T>): Promise<T> {
  for (;;) {
    await setImmediate();
    const sliceEnd = performance.now() + SLICE_MS;
    do {
      const step = steps.next();
      if (step.done) return step.value;
    } while (performance.now() < sliceEnd);
  }
}
