// Blocks of a file. Block 0 also carries the file's size, but block numbers wrap at 16 bits and a wrapped 0 does not.

import { fitWidth, type BitReader, type BitWriter } from './bits';
import type { Download } from './types';

/** The most blocks that a server has in flight, and so the furthest that a repeated block lies from the newest. */
const WINDOW = 48;

/** The position in its file of a block that follows the block at position `previous`. */
export function blockPosition(block: number, previous: number): number {
  const step = fitWidth(block - previous, -16);
  return block === 0 && Math.abs(step) > WINDOW ? 0 : previous + step;
}

export function readDownload(bits: BitReader, previous: number): Download {
  const block = bits.int(16);
  if (block !== 0 || blockPosition(block, previous) !== 0) return { block, data: bits.bytes(bits.int(16)) };
  const fileSize = bits.int(32);
  return fileSize < 0 ? { block, error: bits.string() } : { block, fileSize, data: bits.bytes(bits.int(16)) };
}

export function writeDownload(bits: BitWriter, download: Download): void {
  bits.int(download.block, 16);
  if ('error' in download) {
    bits.int(-1, 32);
    bits.string(download.error);
    return;
  }
  if (download.fileSize !== undefined) bits.int(download.fileSize, 32);
  bits.int(download.data.length, 16);
  bits.bytes(download.data);
}
