import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';

export const MAIN = join(__dirname, '../../dist/cli/main.js');

/** The built command, as a user runs it. */
export class Cli {
  stdout = '';
  stderr = '';
  readonly exited: Promise<number | null>;
  private readonly child;

  constructor(args: readonly string[], env: Record<string, string> = {}, main = MAIN) {
    this.child = spawn(process.execPath, [main, ...args], { env: { ...process.env, ...env } });
    this.child.stdout.on('data', (text) => (this.stdout += text));
    this.child.stderr.on('data', (text) => (this.stderr += text));
    this.exited = once(this.child, 'close').then(([status]) => status);
  }

  /** Waits until the log matches. */
  async logged(pattern: RegExp): Promise<RegExpExecArray> {
    for (let running = true; running && !pattern.test(this.stderr);) {
      running = await Promise.race([once(this.child.stderr, 'data').then(() => true), this.exited.then(() => false)]);
    }
    const match = pattern.exec(this.stderr);
    if (!match) throw new Error(`q3mesh ended without logging ${pattern}:\n${this.stderr}`);
    return match;
  }

  stop(signal: NodeJS.Signals = 'SIGINT'): Promise<number | null> {
    this.child.kill(signal);
    return this.exited;
  }
}

export async function runCli(...args: string[]) {
  const cli = new Cli(args);
  const status = await cli.exited;
  return { status, stdout: cli.stdout, stderr: cli.stderr };
}
