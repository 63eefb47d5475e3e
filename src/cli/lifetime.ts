import { closeSync, openSync } from 'node:fs';
import { devNull } from 'node:os';
import { isatty } from 'node:tty';
import { printable } from '../q3proto';
import type { Log } from './log';

const STANDARD_ERROR = 2;
const REVIEW_MS = 250;
/** A bug in a timer comes back every time, and perhaps in new words. */
const MAX_BUGS_LOGGED = 20;

/** Decides what ends a session: a request to stop does, and neither the terminal nor a bug beside the packets' path. */
export class Lifetime {
  /** Resolves when we are to stop. A second request ends the process at once. */
  readonly over: Promise<void>;
  private end!: () => void;
  /** Under nohup or a service manager there are none, and a hangup means nothing. */
  private readonly terminals = [0, 1, 2].filter((fd) => isatty(fd));
  private readonly bugs = new Set<string>();
  private review: NodeJS.Timeout | undefined;
  private readonly listeners = {
    // Windows ends the process soon after its console has closed, so there is only time to say goodbye.
    SIGHUP: () => (process.platform === 'win32' ? this.end() : this.outliveTerminal()),
    SIGTSTP: () => this.log('warn', 'Suspending q3mesh would freeze the game. Ctrl-C ends it.', { code: 'terminal' }),
    SIGTTIN: () => {},
    SIGTTOU: leaveTerminalAlone,
    // Also takes rejections that nobody handles.
    uncaughtException: (error: unknown) => this.noteBug(error),
  };

  constructor(
    private readonly log: Log,
    private readonly inUse: () => boolean,
  ) {
    this.over = new Promise((resolve) => (this.end = resolve));
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGBREAK']) process.once(signal, () => this.end());
    for (const [event, listener] of Object.entries(this.listeners)) process.on(event, listener);
    // Node restores each terminal's settings at the end, and aborts if that terminal has closed.
    process.once('exit', () => this.terminals.filter((fd) => !isatty(fd)).forEach((fd) => closeSync(fd)));
  }

  /** From here on the process is like any other. */
  close(): void {
    clearInterval(this.review);
    for (const [event, listener] of Object.entries(this.listeners)) process.off(event, listener);
  }

  /** Nobody can press Ctrl-C any more, so we end with the match. */
  private outliveTerminal(): void {
    if (this.terminals.length === 0 || this.review) return;
    this.log('info', 'The terminal has closed. q3mesh ends when the game has left.', { code: 'terminal' });
    this.review = setInterval(() => this.inUse() || this.end(), REVIEW_MS);
  }

  private noteBug(error: unknown): void {
    const message = `A bug in q3mesh, the match goes on: ${printable(String(error))}`;
    if (this.bugs.has(message) || this.bugs.size >= MAX_BUGS_LOGGED) return;
    this.bugs.add(message);
    this.log('error', message, { code: 'fault', stack: error instanceof Error ? error.stack : undefined });
  }
}

/**
 * Under `stty tostop` a job in the background may not write. The system repeats the write, and the signal, for as long
 * as the descriptor leads to the terminal. A new file takes the lowest free descriptor.
 */
function leaveTerminalAlone(): void {
  if (!isatty(STANDARD_ERROR)) return;
  closeSync(STANDARD_ERROR);
  openSync(devNull, 'w');
}
