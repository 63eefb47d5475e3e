import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { networkInterfaces, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export { sleep };

export const HOST = '127.0.0.1';
export const DIST = resolve(__dirname, '../../../dist');

const PATIENCE_MS = 40_000;
const POLL_MS = 25;

// The namespace is ours alone, and the kernel picks its own ports from 32768 up, so counting is enough.
let nextPort = 28000;

interface Member {
  /** The end of its log, for an error message. */
  quote(): string;
  stop(signal: NodeJS.Signals): Promise<void>;
}

type Falsy = false | undefined | null;

/** What the programs of one experiment share: a folder, ports, and their end. */
export class Workspace {
  readonly folder: string;
  /** What each program is started through, such as `nsenter`. */
  readonly launcher: readonly string[] = [];
  private readonly members: Member[] = [];
  private readonly names = new Set<string>();

  /** `keep` names a folder that outlives the experiment. Without it the files are temporary. */
  constructor(private readonly keep?: string) {
    if (Object.keys(networkInterfaces()).some((name) => name !== 'lo')) {
      throw new Error('Engines run only in a network namespace of their own: use scripts/isolated.sh COMMAND.');
    }
    this.folder = keep === undefined ? mkdtempSync(join(tmpdir(), 'q3mesh-lab-')) : resolve(keep);
    mkdirSync(this.folder, { recursive: true });
  }

  freePort(): number {
    return nextPort++;
  }

  /** `name` the first time, then `name-2` and so on. */
  uniqueName(name: string): string {
    let unique = name;
    for (let n = 2; this.names.has(unique); n++) unique = `${name}-${n}`;
    this.names.add(unique);
    return unique;
  }

  enlist(member: Member): void {
    this.members.push(member);
  }

  /** Polls until `condition` gives a value, and returns it. The error on a time-out quotes every log. */
  async until<T>(what: string, condition: () => T | Falsy | Promise<T | Falsy>, timeoutMs = PATIENCE_MS): Promise<T> {
    const deadline = performance.now() + timeoutMs;
    for (;;) {
      const value = await condition();
      if (value !== false && value !== undefined && value !== null) return value;
      if (performance.now() > deadline) throw this.failure(`Waited ${timeoutMs / 1000} s in vain for ${what}.`);
      await sleep(POLL_MS);
    }
  }

  failure(message: string): Error {
    return new Error([message, ...this.members.map((member) => member.quote())].join('\n\n'));
  }

  async close(): Promise<void> {
    await Promise.all(this.members.map((member) => member.stop('SIGKILL')));
    if (this.keep === undefined) rmSync(this.folder, { recursive: true, force: true });
  }
}
