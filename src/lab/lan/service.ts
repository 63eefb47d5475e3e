import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { printable } from '../../q3proto';

const GRACE_MS = 3000;
const QUOTED_LINES = 15;

/** Resolves when its work is done. `hosts` are its arguments. */
export type Role = (service: Service, hosts: readonly string[]) => Promise<void>;

/** The life of a container's main process: what it has started is ended in reverse, whatever the cause. */
export class Service {
  readonly home = mkdtempSync(join(tmpdir(), 'q3mesh-lan-'));
  /** The exit status after SIGTERM or SIGINT. */
  statusIfStopped = 0;
  private readonly cleanups: (() => unknown)[] = [() => rmSync(this.home, { recursive: true, force: true })];
  private fail: (error: Error) => void = () => {};

  /** Gives the exit status. */
  async run(role: Role, hosts: readonly string[]): Promise<number> {
    const status = await new Promise<number>((resolve, reject) => {
      this.fail = reject;
      for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => resolve(this.statusIfStopped));
      role(this, hosts).then(() => resolve(0), reject);
    }).catch((error: Error) => {
      console.error(error.message);
      return 1;
    });
    while (this.cleanups.length > 0) await this.cleanups.pop()!();
    return status;
  }

  defer(cleanup: () => unknown): void {
    this.cleanups.push(cleanup);
  }

  /** Starts a program, without which the service fails. */
  start(command: readonly string[], env: NodeJS.ProcessEnv, onLine: (line: string) => void = () => {}): void {
    const child = spawn(command[0], command.slice(1), {
      env: { ...process.env, HOME: this.home, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    let lastLines: string[] = [];
    for (const output of [child.stdout, child.stderr]) {
      createInterface(output).on('line', (raw) => {
        const line = printable(raw);
        lastLines = [...lastLines, line].slice(-QUOTED_LINES);
        onLine(line);
      });
    }
    child.on('error', (error) => this.fail(new Error(`Cannot start ${command[0]}: ${error.message}`)));
    const closed = new Promise((resolve) => child.once('close', (status, signal) => resolve(status ?? signal)));
    void closed.then((cause) => {
      this.fail(new Error([...lastLines, `${basename(command[0])} has ended (${String(cause)}).`].join('\n')));
    });

    this.defer(async () => {
      child.kill('SIGTERM');
      const lastResort = setTimeout(() => child.kill('SIGKILL'), GRACE_MS);
      await closed;
      clearTimeout(lastResort);
    });
  }
}
