// MD4, RFC 1320. Quake identifies pk3 files by it, and node:crypto no longer offers it.

import type { Steps } from './steps';

const BLOCK_BYTES = 64;

const ROUNDS = [
  {
    mix: (x: number, y: number, z: number) => (x & y) | (~x & z),
    constant: 0,
    words: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
    shifts: [3, 7, 11, 19],
  },
  {
    mix: (x: number, y: number, z: number) => (x & y) | (x & z) | (y & z),
    constant: 0x5a827999,
    words: [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15],
    shifts: [3, 5, 9, 13],
  },
  {
    mix: (x: number, y: number, z: number) => x ^ y ^ z,
    constant: 0x6ed9eba1,
    words: [0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15],
    shifts: [3, 9, 11, 15],
  },
];

/** The digest as four words, each of which stands for four bytes in little-endian order. */
export function* md4(message: Buffer): Steps<number[]> {
  const padded = Buffer.alloc(Math.ceil((message.length + 9) / BLOCK_BYTES) * BLOCK_BYTES);
  message.copy(padded);
  padded[message.length] = 0x80;
  padded.writeBigUInt64LE(BigInt(message.length * 8), padded.length - 8);

  let state = [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476];
  for (let block = 0; block < padded.length; block += BLOCK_BYTES) {
    let [a, b, c, d] = state;
    for (const { mix, constant, words, shifts } of ROUNDS) {
      for (let step = 0; step < words.length; step++) {
        const sum = (a + mix(b, c, d) + padded.readInt32LE(block + words[step] * 4) + constant) | 0;
        const shift = shifts[step % 4];
        [a, b, c, d] = [d, (sum << shift) | (sum >>> (32 - shift)), b, c];
      }
    }
    state = [a, b, c, d].map((word, i) => (word + state[i]) | 0);
    yield;
  }
  return state;
}
