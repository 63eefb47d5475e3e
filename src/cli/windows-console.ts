import { shipped } from '../shipped';

const WORKER = require.resolve('./windows-console-worker');

/**
 * Windows' console takes bytes to be in its old code page, and shows UTF-8 right only through Node's terminal stream.
 * That waits while the player selects text, so it gets a thread of its own.
 */
export class WindowsConsole {
  private readonly worker;
  private written: (() => void) | undefined;
  private gone = false;

  constructor(fd: number) {
    this.worker = shipped.startWorker(WORKER, { workerData: fd });
    this.worker.on('message', () => this.finish());
    // There is nowhere left to report an error.
    this.worker.on('error', () => {});
    this.worker.on('exit', () => {
      this.gone = true;
      this.finish();
    });
    this.worker.unref();
  }

  /** One at a time. */
  write(bytes: Buffer, done: () => void): void {
    if (this.gone) return done();
    this.written = done;
    this.worker.ref();
    this.worker.postMessage(bytes.toString());
  }

  private finish(): void {
    const { written } = this;
    this.written = undefined;
    this.worker.unref();
    written?.();
  }
}
