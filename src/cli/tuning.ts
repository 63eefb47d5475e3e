import { setFlagsFromString } from 'node:v8';

/** Of a core. A duel stays well below it. */
const BUSY_SHARE = 0.1;
const HEAP_GROWTH_PERCENT = { light: 30, busy: 150 };
const REVIEW_MS = 1000;

/**
 * V8's defaults suit a busy server. A sidecar runs a little of much code, a few hundred times a second, beside a game
 * that wants the cores and the caches. Call this before that code has run.
 */
export function tuneForLightLoad(): void {
  // Machine code at once, instead of the interpreter for the first minute.
  setFlagsFromString('--always-sparkplug');
  // Next to nothing survives a packet, so a small nursery collects quickly, on one thread, and memory stays level.
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--no-parallel-scavenge');
  growHeapWithLoad();
  // Later versions lack these flags.
  if (!process.versions.v8.startsWith('11.')) return;
  // Each packet finds the caches cold, where optimized code takes half the time.
  setFlagsFromString('--interrupt-budget=1000');
  // The default spends more time on compiling than its code wins back.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=200');
  // Collect the nursery in small helpings, and between packets.
  setFlagsFromString('--minor-gc-task-trigger=50');
}

/** In a crowd the old generation fills within seconds, and each collection of it holds packets up. Memory buys fewer. */
function growHeapWithLoad(): void {
  const allow = (percent: number): void => setFlagsFromString(`--heap-growing-percent=${percent}`);
  let before = performance.eventLoopUtilization();
  allow(HEAP_GROWTH_PERCENT.light);
  setInterval(() => {
    const { utilization } = performance.eventLoopUtilization(before);
    before = performance.eventLoopUtilization();
    allow(HEAP_GROWTH_PERCENT[utilization > BUSY_SHARE ? 'busy' : 'light']);
  }, REVIEW_MS).unref();
}
