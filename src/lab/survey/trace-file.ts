import { readFile, stat } from 'node:fs/promises';
import { getSystemErrorMap } from 'node:util';
import { gunzipSync } from 'node:zlib';
import type { Vec3 } from '../../bsp';
import { printable } from '../../q3proto';
import type { TraceSample } from './messages';

const MAX_MEGABYTES = 64;
const MAX_BYTES = MAX_MEGABYTES * 2 ** 20;
const MAX_PLAYERS = 64;
const TOO_LARGE = `it holds more than the limit of ${MAX_MEGABYTES} MiB`;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/** Reads a text file, gzipped or not, with a line for each sample and `x y z` on it for each player. */
export async function readTrace(path: string): Promise<TraceSample[]> {
  try {
    const file = await stat(path);
    if (file.isDirectory()) throw new Error('it is a folder');
    if (file.size > MAX_BYTES) throw new Error(TOO_LARGE);
    return parseTrace(await readFile(path));
  } catch (error) {
    throw new Error(`Cannot read the trace ${path}: ${reasonOf(error)}.`, { cause: error });
  }
}

export function parseTrace(bytes: Buffer): TraceSample[] {
  const text = new TextDecoder().decode(bytes[0] === 0x1f && bytes[1] === 0x8b ? unzip(bytes) : bytes);
  if (text.includes('\0')) throw new Error('it is not UTF-8 text');

  const samples: TraceSample[] = [];
  text.split(/\r\n?|\n/).forEach((line, index) => {
    if (line.trim() === '') return;
    try {
      samples.push(parseSample(line, samples[0]?.length));
    } catch (error) {
      throw new Error(`line ${index + 1} ${reasonOf(error)}`, { cause: error });
    }
  });
  if (samples.length === 0) throw new Error('it holds no samples');
  return samples;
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

function parseSample(line: string, players: number | undefined): TraceSample {
  const words = line.trim().split(/\s+/, 3 * MAX_PLAYERS + 1);
  const wrong = words.find((word) => !DECIMAL.test(word) || !Number.isFinite(Number(word)));
  if (wrong !== undefined) {
    throw new Error(`has "${printable(wrong.slice(0, 24))}" where numbers like -12.5 belong, with spaces between`);
  }
  if (words.length > 3 * MAX_PLAYERS) throw new Error(`has more than the limit of ${MAX_PLAYERS} players`);
  if (words.length % 3 !== 0) throw new Error(`has ${words.length} numbers, but each player takes three: x y z`);
  const count = words.length / 3;
  if (count !== (players ?? count))
    throw new Error(`has ${count} player${count === 1 ? '' : 's'}, but the lines before it have ${players}`);
  return Array.from({ length: count }, (_, i): Vec3 => [+words[3 * i], +words[3 * i + 1], +words[3 * i + 2]]);
}

/** A system error's plain words, without the code and the call that Node adds. */
export function reasonOf(error: unknown): string {
  const { errno, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}
