import { setFlagsFromString } from 'node:v8';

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
  setFlagsFromString('--heap-growing-percent=30');
  // Each packet finds the caches cold, where optimized code takes half the time. Later versions lack this flag.
  if (process.versions.v8.startsWith('11.')) setFlagsFromString('--interrupt-budget=5000');
}
