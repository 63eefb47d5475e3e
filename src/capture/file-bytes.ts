import { createReadStream } from 'node:fs';
import { createGunzip } from 'node:zlib';

const GZIP_MAGIC = Buffer.from([0x1f, 0x8b, 0x08]);

/** The content of a file in chunks, inflated if it is gzipped. */
export class FileBytes {
  /** Bytes taken from the file itself. */
  position = 0;
  /** The gzip stream ends early. */
  truncated = false;

  constructor(private readonly path: string) {}

  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer> {
    let inflater: Inflater | undefined;
    for await (const chunk of createReadStream(this.path) as AsyncIterable<Buffer>) {
      if (this.position === 0 && GZIP_MAGIC.equals(chunk.subarray(0, GZIP_MAGIC.length))) inflater = new Inflater();
      this.position += chunk.length;
      yield* inflater ? await inflater.push(chunk) : [chunk];
    }
    if (inflater) this.truncated = !(await inflater.end());
  }
}

/** Hands over each chunk's output before it takes more. A piped gunzip discards what it holds when its input is cut. */
class Inflater {
  private readonly output: Buffer[] = [];
  private readonly gunzip = createGunzip().on('data', (chunk: Buffer) => this.output.push(chunk));
  private readonly whole = new Promise<boolean>((resolve) => {
    this.gunzip.on('end', () => resolve(true)).on('error', () => resolve(false));
  });

  push(chunk: Buffer): Promise<Buffer[]> {
    return new Promise((resolve, reject) => {
      this.gunzip.once('error', reject).write(chunk, () => {
        this.gunzip.off('error', reject);
        resolve(this.output.splice(0));
      });
    });
  }

  /** Tells whether the stream was complete. */
  end(): Promise<boolean> {
    this.gunzip.end();
    return this.whole;
  }
}
