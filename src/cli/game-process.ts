import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fstatSync } from 'node:fs';
import { isatty } from 'node:tty';
import { Outlet } from './outlet';

const STANDARD_OUTPUT = 1;
/** In a session of its own, the game outlives the terminal. On Windows nothing does. */
const DETACHED = process.platform !== 'win32';
/** Where Ctrl-C reaches the game too, a second signal would cut its shutdown short. */
const ASK_AFTER_MS = DETACHED ? 0 : 1000;
const KILL_AFTER_MS = 6000;

/** The running game. Its console goes to our standard output, unless that is the terminal with the live line. */
export class GameProcess {
  /** Rejects with the cause if the game cannot start, or ends badly. */
  readonly ended: Promise<void>;
  private readonly child: ChildProcess;
  private readonly outlet = new Outlet(STANDARD_OUTPUT);

  constructor(program: string, args: readonly string[], cwd: string) {
    const output = consoleOutput();
    this.child = spawn(program, args, { cwd, stdio: ['ignore', output, output], detached: DETACHED });
    for (const pipe of [this.child.stdout, this.child.stderr]) pipe?.on('data', (text) => this.outlet.write(text));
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
      setTimeout(() => this.signal('SIGTERM'), ASK_AFTER_MS),
      setTimeout(() => this.signal('SIGKILL'), KILL_AFTER_MS),
    ];
    await Promise.allSettled([this.ended]);
    timers.forEach(clearTimeout);
    // One more turn reads its last words. The pipes may never end: a browser that the game opened holds them too.
    await new Promise((resolve) => setTimeout(() => setImmediate(resolve)));
    for (const pipe of [this.child.stdout, this.child.stderr]) pipe?.destroy();
    await this.outlet.flush();
  }

  /** To the whole group, as Ctrl-C would go, since the program may be a script that has started the game. */
  private signal(signal: NodeJS.Signals): void {
    const { pid, exitCode, signalCode } = this.child;
    if (pid !== undefined && exitCode === null && signalCode === null) process.kill(DETACHED ? -pid : pid, signal);
  }
}

/** A game stands still at a full pipe and dies of a closed one, so we stand between the two. */
function consoleOutput(): 'ignore' | 'pipe' | number {
  if (isatty(STANDARD_OUTPUT)) return 'ignore';
  return fstatSync(STANDARD_OUTPUT).isFile() ? STANDARD_OUTPUT : 'pipe';
}
