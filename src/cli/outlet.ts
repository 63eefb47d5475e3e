import { write } from 'node:fs';
import { Writable } from 'node:stream';
import { isatty } from 'node:tty';
import { WindowsConsole } from './windows-console';

/** Hours of log. What comes beyond it is dropped. */
const MAX_BACKLOG_BYTES = 1 << 20;
const RETRY_MS = 50;
/** At the end, a reader that takes longer than this has stopped reading. */
const LAST_WAIT_MS = 2000;

/**
 * Output that can neither hold up a match nor end it. `process.stderr` writes on the thread that moves the packets, and
 * waits there for a slow disk, or for a terminal that is paused by Ctrl-S or by selecting text.
 */
export class Outlet extends Writable {
  private windowsConsole: WindowsConsole | undefined;

  constructor(private readonly fd: number) {
    super();
  }

  /** Resolves when all is written, or has been waited for long enough. */
  flush(): Promise<void> {
    return new Promise((resolve) => {
      const patience = setTimeout(resolve, LAST_WAIT_MS);
      super.write('', () => resolve(clearTimeout(patience)));
    });
  }

  override _write(bytes: Buffer, encoding: string, done: () => void): void {
    if (bytes.length === 0) return done();
    if (process.platform === 'win32' && isatty(this.fd)) {
      return (this.windowsConsole ??= new WindowsConsole(this.fd)).write(bytes, done);
    }
    write(this.fd, bytes, (error, written) => {
      if (!error) this._write(bytes.subarray(written), encoding, done);
      else if (error.code === 'EAGAIN') setTimeout(() => this._write(bytes, encoding, done), RETRY_MS).unref();
      // These bytes are lost. A full disk may have room for the next.
      else done();
    });
  }

  /** Never asks the writer to wait. */
  override write(chunk: unknown, ...rest: unknown[]): boolean {
    if (this.writableLength <= MAX_BACKLOG_BYTES) super.write(chunk, ...(rest as [BufferEncoding]));
    return true;
  }
}
