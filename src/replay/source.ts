import { stat } from 'node:fs/promises';
import { CaptureError, CaptureFile, type Datagram, type Observation, Observer, SteadyClock } from '../capture';

/** A message of the capture. `now` counts from the first one, and never goes back. */
export type CapturedMessage = Exclude<Observation, { kind: 'connectionless' }> & { readonly now: number };

/** One reading of a capture, from front to back. */
export class Source {
  private readonly observer = new Observer();
  readonly clock = new SteadyClock();

  private constructor(
    private readonly file: CaptureFile,
    private readonly size: number,
  ) {}

  static async open(path: string): Promise<Source> {
    // Before it is opened, which on a pipe waits for a writer. Opening explains a folder, or a file that is missing.
    const stats = await stat(path).catch(() => undefined);
    if (stats && !stats.isFile() && !stats.isDirectory()) {
      throw new CaptureError(`cannot replay ${path}: it is read twice, so it must be a regular file`);
    }
    return new Source(await CaptureFile.open(path), stats?.size ?? 0);
  }

  get share(): number {
    return Math.min(1, this.file.position / this.size);
  }

  get warnings(): string[] {
    return [...this.file.warnings, ...this.observer.warnings];
  }

  /** A batch decodes as it is iterated, so a message's connection is in the state that this message left it in. */
  async *batches(): AsyncGenerator<Iterable<CapturedMessage>> {
    for await (const datagrams of this.file.datagrams()) yield this.decode(datagrams);
  }

  private *decode(datagrams: readonly Datagram[]): Generator<CapturedMessage> {
    for (const datagram of datagrams) {
      const seen = this.observer.see(datagram);
      if (!seen || seen.kind === 'connectionless') continue;
      yield { ...seen, now: this.clock.at(seen.timeMs) };
    }
  }
}
