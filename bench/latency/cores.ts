import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

interface Process {
  readonly pid: number;
}

interface Parts {
  readonly sidecar: Process;
  readonly forwarder: Process;
  /** If these were kept waiting, the sidecar would take that for a queue on its uplink, and send fewer poses. */
  readonly network: readonly Process[];
  readonly load: readonly Process[];
}

const CORES = /Cpus_allowed_list:\s*(\S+)/
  .exec(readFileSync('/proc/self/status', 'latin1'))![1]
  .split(',')
  .flatMap((range) => {
    const [first, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, n) => first + n);
  });

function pin({ pid }: Process, threads: 'all' | 'main', cores: readonly number[]): void {
  execFileSync('taskset', [...(threads === 'all' ? ['--all-tasks'] : []), '--cpu-list', '--pid', `${cores}`, `${pid}`]);
}

function schedule({ pid }: Process, policy: 'fifo' | 'idle', priority: number): boolean {
  return spawnSync('chrt', [`--${policy}`, '--pid', `${priority}`, `${pid}`]).status === 0;
}

/**
 * The two main threads that are measured get the last core, so both pay the same for waking it. The forwarder's goes
 * first, so the sidecar never makes the yardstick longer. All else of ours runs on the other cores.
 */
export function shareCores({ sidecar, forwarder, network, load }: Parts): void {
  if (CORES.length < 2) throw new Error('This benchmark needs two cores.');
  for (const each of [sidecar, forwarder, ...network, ...load]) pin(each, 'all', CORES.slice(0, -1));
  for (const each of [sidecar, forwarder]) pin(each, 'main', CORES.slice(-1));
  // Real-time priority keeps the machine's other work out of the figures, but only root may have it.
  const realTime = schedule(forwarder, 'fifo', 2) && schedule(sidecar, 'fifo', 1);
  if (!realTime) schedule(sidecar, 'idle', 0);
  for (const each of network) schedule(each, 'fifo', 1);
}

/** Or the programs that we start next would inherit our share. */
export function freeCores(): void {
  pin(process, 'all', CORES);
}
