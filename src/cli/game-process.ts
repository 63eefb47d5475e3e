import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fstatSync } from 'node:fs';
import { isatty } from 'node:tty';
import { systemProgram } from '../games';
import { Outlet } from './outlet';

const STANDARD_OUTPUT = 1;
const WINDOWS = process.platform === 'win32';
/** A game that is still starting has no window to close. */
const ASK_AGAIN_MS = 1000;
const KILL_AFTER_MS = 6000;

/** The running game. Its console goes to our standard output, unless that is the terminal with the live line. */
export class GameProcess {
  /** Rejects with the cause if the game cannot start, or ends badly. */
  readonly ended: Promise<void>;
  private readonly child: ChildProcess;
  private readonly outlet = new Outlet(STANDARD_OUTPUT);

  constructor(program: string, args: readonly string[], cwd: string) {
    const output = consoleOutput();
    // Detached, it outlives the terminal. Windows would also kill it the moment that we end.
    this.child = spawn(program, args, { cwd, stdio: ['ignore', output, output], detached: true });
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
      WINDOWS ? setInterval(() => this.askToQuit(), ASK_AGAIN_MS) : undefined,
      setTimeout(() => this.signal('SIGKILL'), KILL_AFTER_MS),
    ];
    this.askToQuit();
    await Promise.allSettled([this.ended]);
    timers.forEach(clearTimeout);
    // One more turn reads its last words. The pipes may never end: a browser that the game opened holds them too.
    await new Promise((resolve) => setTimeout(() => setImmediate(resolve)));
    for (const pipe of [this.child.stdout, this.child.stderr]) pipe?.destroy();
    await this.outlet.flush();
  }

  private get running(): boolean {
    const { pid, exitCode, signalCode } = this.child;
    return pid !== undefined && exitCode === null && signalCode === null;
  }

  /**
   * On Windows every signal kills, and a game that was killed loses its settings and offers "safe" ones at its next
   * start. So there we close its window, which `taskkill` does when it is not told to force.
   */
  private askToQuit(): void {
    if (!WINDOWS) return this.signal('SIGTERM');
    if (!this.running) return;
    // Detached, it needs no console, and ours may be closing. If it fails, the game is killed in the end.
    spawn(systemProgram('taskkill'), ['/pid', String(this.child.pid)], { stdio: 'ignore', detached: true })
      .on('error', () => {})
      .unref();
  }

  /** To the whole group, as Ctrl-C would go, since the program may be a script that has started the game. */
  private signal(signal: NodeJS.Signals): void {
    if (!this.running) return;
    if (WINDOWS) this.child.kill(signal);
    else process.kill(-this.child.pid!, signal);
  }
}

/** A game stands still at a full pipe and dies of a closed one, so we stand between the two. */
function consoleOutput(): 'ignore' | 'pipe' | number {
  if (isatty(STANDARD_OUTPUT)) return 'ignore';
  // Wine cannot say what a descriptor is, and a pipe serves everywhere.
  return !WINDOWS && fstatSync(STANDARD_OUTPUT).isFile() ? STANDARD_OUTPUT : 'pipe';
}
