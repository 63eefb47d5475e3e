import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Workspace } from './workspace';

const GRACE_MS = 3000;
const QUOTED_LINES = 15;
const MS_PER_CLOCK_TICK = 10;

/** A child process, with both of its output streams in one log file. */
export class Program {
  readonly logFile: string;
  /** Its exit status, or the signal that ended it. */
  readonly exited: Promise<number | string>;
  protected readonly child: ChildProcess;

  constructor(
    protected readonly workspace: Workspace,
    readonly label: string,
    command: readonly string[],
    env: Readonly<Record<string, string>> = {},
  ) {
    this.logFile = join(workspace.folder, `${workspace.uniqueName(label)}.log`);
    const log = openSync(this.logFile, 'w');
    // The kernel ends the child with us, so even a test run that is killed leaves no engine behind.
    this.child = spawn('setpriv', ['--pdeathsig', 'KILL', '--', ...workspace.launcher, ...command], {
      cwd: workspace.folder,
      env: { ...process.env, HOME: workspace.folder, Q3MESH_SETTINGS: join(workspace.folder, `${label}.json`), ...env },
      stdio: ['pipe', log, log],
    });
    closeSync(log);
    this.exited = new Promise((resolve) => this.child.once('exit', (status, signal) => resolve(status ?? signal!)));
    workspace.enlist(this);
  }

  get pid(): number {
    return this.child.pid!;
  }

  get running(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  get log(): string {
    return readFileSync(this.logFile, 'latin1');
  }

  /** The present end of the log, to pass to `waitFor` as `since`. */
  mark(): number {
    return this.log.length;
  }

  /** Waits for a text or a pattern in the log, and gives the match with its groups. Fails at once if the program ends. */
  waitFor(pattern: string | RegExp, since = 0, timeoutMs?: number): Promise<readonly string[]> {
    const what = `${String(pattern)} in the log of ${this.label}`;
    const search = (): readonly string[] | null => {
      const wasRunning = this.running;
      const text = this.log.slice(since);
      const match = typeof pattern === 'string' ? (text.includes(pattern) ? [pattern] : null) : pattern.exec(text);
      if (!match && !wasRunning) throw this.workspace.failure(`${this.label} ended while we waited for ${what}.`);
      return match;
    };
    return this.workspace.until(what, search, timeoutMs);
  }

  quote(): string {
    const lines = this.log.trimEnd().split('\n').slice(-QUOTED_LINES);
    return [`--- ${this.label}${this.running ? '' : ' (ended)'}`, ...lines].join('\n');
  }

  /** Processor time so far, user and system, of all its threads. */
  cpuMs(): number {
    const stat = readFileSync(`/proc/${this.pid}/stat`, 'latin1');
    const [user, system] = stat.slice(stat.lastIndexOf(')')).split(' ').slice(12).map(Number);
    return (user + system) * MS_PER_CLOCK_TICK;
  }

  residentBytes(): number {
    return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${this.pid}/status`, 'latin1'))![1]) * 1024;
  }

  type(keys: string): void {
    this.child.stdin!.write(keys);
  }

  /** SIGSTOP and SIGCONT make a stall. */
  signal(signal: NodeJS.Signals): void {
    this.child.kill(signal);
  }

  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    this.child.kill(signal);
    const lastResort = setTimeout(() => this.child.kill('SIGKILL'), GRACE_MS);
    await this.exited;
    clearTimeout(lastResort);
  }
}
