import { Presets, SingleBar } from 'cli-progress';

/** Work that ends sooner shows no bar. */
const QUIET_MS = 300;

/** A progress bar on standard error. cli-progress draws nothing unless that is a terminal. */
export class ProgressBar {
  private readonly showAt = performance.now() + QUIET_MS;
  private bar: SingleBar | undefined;

  constructor(
    private readonly label: string,
    private readonly total: number,
  ) {}

  update(done: number): void {
    if (!this.bar && this.total > 0 && performance.now() >= this.showAt) {
      const format = `${this.label} {bar} {percentage}% | {eta_formatted} left`;
      // Line wrapping stays on, since an interrupt would leave the terminal without it.
      this.bar = new SingleBar({ format, clearOnComplete: true, linewrap: true, barsize: 30 }, Presets.shades_classic);
      this.bar.start(this.total, done);
    }
    this.bar?.update(done);
  }

  stop(): void {
    this.bar?.stop();
  }
}
