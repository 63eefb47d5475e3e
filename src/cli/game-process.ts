import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';

/** Ctrl-C reaches the game too, and a second signal would cut its shutdown short. */
const ASK_AFTER_MS = 1000;
const KILL_AFTER_MS = 6000;

/** The running game. Its console goes to our standard output, unless that is the terminal with the live line. */
export class GameProcess {
  /** Rejects with the cause if the game cannot start, or ends badly. */
  readonly ended: Promise<void>;
  private readonly child: ChildProcess;

  constructor(program: string, args: readonly string[], cwd: string) {
    const output = process.stdout.isTTY ? 'ignore' : process.stdout.fd;
    this.child = spawn(program, args, { cwd, stdio: ['ignore', output, output] });
    this.ended = once(this.child, 'exit').then(
      ([status, signal]) => {
        if (status === 0) return;
        const how = signal ? `was ended by ${signal}` : `ended with status ${status}`;
        throw new Error(`The game ${how}.${output === 'ignore' ? ' To keep its console, add: > game.log' : ''}`);
      },
      (error: NodeJS.ErrnoException) => {
        throw new Error(`Cannot start ${program} (${error.code}).`, { cause: error });
      },
    );
  }

  async stop(): Promise<void> {
    const timers = [
      setTimeout(() => this.child.kill('SIGTERM'), ASK_AFTER_MS),
      setTimeout(() => this.child.kill('SIGKILL'), KILL_AFTER_MS),
    ];
    await Promise.allSettled([this.ended]);
    timers.forEach(clearTimeout);
  }
}
