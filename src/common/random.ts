import { createHash } from 'node:crypto';

/** A seeded generator (Chris Doty-Humphrey's sfc32), so that a run repeats exactly. Not for secrets. */
export class Random {
  private readonly state: Int32Array;

  constructor(readonly seed: number | string) {
    const digest = createHash('sha256').update(String(seed)).digest();
    this.state = Int32Array.from([0, 4, 8, 12], (offset) => digest.readInt32LE(offset));
  }

  /** From 0 up to, but not including, 1. */
  next(): number {
    const state = this.state;
    const output = state[0] + state[1] + state[3]++;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + output;
    return (output >>> 0) / 2 ** 32;
  }

  /** A whole number from 0 to `count` - 1. */
  int(count: number): number {
    return Math.floor(this.next() * count);
  }

  between(low: number, high: number): number {
    return low + this.next() * (high - low);
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.int(choices.length)];
  }

  bytes(count: number): Buffer {
    return Buffer.from(Uint8Array.from({ length: count }, () => this.int(256)));
  }

  /** A stream that depends on the seed and the label alone: drawing more from one never shifts another. */
  fork(label: string | number): Random {
    return new Random(`${this.seed}/${label}`);
  }
}
