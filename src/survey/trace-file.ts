import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { getSystemErrorMap } from 'node:util';
import { gunzipSync } from 'node:zlib';
import type { TraceSample } from './messages';
import { TraceLines } from './trace-lines';
import { readTable } from './trace-table';

const MAX_MEGABYTES = 64;
const MAX_BYTES = MAX_MEGABYTES * 2 ** 20;
const READ_BYTES = 2 ** 20;
const TOO_LARGE = `it holds more than the limit of ${MAX_MEGABYTES} MiB`;

/**
 * Reads a text file, gzipped or not, with a line for each sample and `x y z` on it for each player. Samples are handed
 * over one by one: as arrays they would take thirty times the size of the file.
 */
export async function readTrace(path: string, take: (sample: TraceSample) => void): Promise<void> {
  try {
    const file = await stat(path);
    if (file.isDirectory()) throw new Error('it is a folder');
    if (file.size > MAX_BYTES) throw new Error(TOO_LARGE);
    // A pipe or a device has no size, and may have no end.
    const chunks = (await createReadStream(path, { end: MAX_BYTES, highWaterMark: READ_BYTES }).toArray()) as Buffer[];
    const bytes = Buffer.concat(chunks);
    if (bytes.length > MAX_BYTES) throw new Error(TOO_LARGE);
    parseTrace(bytes, take);
  } catch (error) {
    throw new Error(`Cannot read the trace ${path}: ${reasonOf(error)}.`, { cause: error });
  }
}

export function parseTrace(bytes: Buffer, take: (sample: TraceSample) => void): void {
  const lines = new TraceLines(take);
  readTable(bytes[0] === 0x1f && bytes[1] === 0x8b ? unzip(bytes) : bytes, (row) => lines.add(row));
  lines.end();
}

function unzip(bytes: Buffer): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_BYTES });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const reason = code === 'ERR_BUFFER_TOO_LARGE' ? TOO_LARGE : `its gzip data is damaged (${message})`;
    throw new Error(reason, { cause: error });
  }
}

/** A system error's plain words, without the code and the call that Node adds. */
export function reasonOf(error: unknown): string {
  const { errno, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}
