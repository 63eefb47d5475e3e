import { readFileSync } from 'node:fs';

/** The columns of `/proc/stat` up to and including steal. Those after it count time a second time. */
const ticks = (): number[] => readFileSync('/proc/stat', 'latin1').split(/\s+/, 9).slice(1).map(Number);

/** Gives a function that tells for what share of the time since then a hypervisor kept this machine's cores waiting. */
export function stealMeter(): () => number {
  const before = ticks();
  return () => {
    const passed = ticks().map((count, column) => count - before[column]);
    return (100 * passed.at(-1)!) / passed.reduce((sum, count) => sum + count);
  };
}
