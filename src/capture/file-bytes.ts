import { open } from 'node:fs/promises';
import { createGunzip } from 'node:zlib';

/** Large reads save system calls. Small chunks let their packets die young, and bound what gzip can make of one. */
const READ_BYTES = 256 << 10;
const CHUNK_BYTES = 32 << 10;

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
    for await (const bytes of readOnDemand(this.path)) {
      if (this.position === 0 && GZIP_MAGIC.equals(bytes.subarray(0, GZIP_MAGIC.length))) inflater = new Inflater();
      for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
        const chunk = bytes.subarray(at, at + CHUNK_BYTES);
        this.position += chunk.length;
        if (inflater) yield* await inflater.push(chunk);
        else yield chunk;
      }
    }
    if (inflater) this.truncated = !(await inflater.end());
  }
}

/** A stream reads ahead, and on a silent pipe that read would keep the process from ending after a refusal. */
async function* readOnDemand(path: string): AsyncGenerator<Buffer> {
  const file = await open(path);
  try {
    for (;;) {
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafeSlow(READ_BYTES), 0, READ_BYTES, null);
      if (bytesRead === 0) return;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await file.close();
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
