import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

const REVIEW_MS = 1000;
/** Between two reviews: more than three peers at 125 fps. */
const CROWD_BYTES = 30_000;
const HEAP_GROWTH_PERCENT = { light: 30, crowd: 150 };
/** Both halves together. A larger one no longer fits the caches, and packets take longer. */
const CROWD_NURSERY_BYTES = 8 << 20;

/**
 * V8's defaults suit a busy server. A sidecar runs a little of much code, a few hundred times a second, beside a game
 * that wants the cores and the caches. Call this before that code has run.
 */
export function tuneForLightLoad(): void {
  // Machine code at once, instead of the interpreter for the first minute.
  setFlagsFromString('--always-sparkplug');
  // Next to nothing survives a packet, so a small nursery collects quickly, on one thread, and memory stays level.
  allowGrowth(false, false);
  setFlagsFromString('--no-parallel-scavenge');
  // Later versions lack these flags.
  if (!process.versions.v8.startsWith('11.')) return;
  // Each packet finds the caches cold, where optimized code takes half the time.
  setFlagsFromString('--interrupt-budget=1000');
  // The default spends more time on compiling than its code wins back.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=200');
  // Collect the nursery in small helpings, and between packets.
  setFlagsFromString('--minor-gc-task-trigger=50');
}

/**
 * In a crowd the heap fills within seconds, and each collection holds packets up. Memory buys fewer of them.
 * `bytesFromPeers` counts all that have come so far.
 */
export function growHeapInCrowds(bytesFromPeers: () => number): void {
  let before = bytesFromPeers();
  setInterval(() => {
    const total = bytesFromPeers();
    const crowded = total - before > CROWD_BYTES;
    before = total;
    const nursery = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space');
    allowGrowth(crowded, crowded && (nursery?.space_size ?? Infinity) < CROWD_NURSERY_BYTES);
  }, REVIEW_MS).unref();
}

function allowGrowth(heap: boolean, nursery: boolean): void {
  setFlagsFromString(`--heap-growing-percent=${HEAP_GROWTH_PERCENT[heap ? 'crowd' : 'light']}`);
  setFlagsFromString(`--semi-space-growth-factor=${nursery ? 2 : 1}`);
}
