import type { CipherState } from './noise';
import { DATA_HEADER_BYTES, HEADER_BYTES, writeData } from './packets';

const WINDOW = 256;
const LAST_COUNTER = 0xffffffff;

/** The anti-replay window of RFC 4303, 3.4.3, as a ring of the counters themselves. */
export class ReplayWindow {
  newest = -1;
  private readonly seen = new Float64Array(WINDOW).fill(-1);

  admits(counter: number): boolean {
    return counter > this.newest - WINDOW && this.seen[counter % WINDOW] !== counter;
  }

  record(counter: number): void {
    this.seen[counter % WINDOW] = counter;
    this.newest = Math.max(this.newest, counter);
  }
}

/** The keys that one handshake gave, and their counters. */
export class LinkKeys {
  private readonly window = new ReplayWindow();
  private counter = 0;

  constructor(
    readonly index: number,
    private readonly remoteIndex: number,
    private readonly ciphers: { send: CipherState; receive: CipherState },
  ) {}

  /** Undefined once the counters are used up. The link then times out and shakes hands again. */
  seal(frames: Buffer): Buffer | undefined {
    if (this.counter > LAST_COUNTER) return undefined;
    const ciphertext = this.ciphers.send.encryptWithAd(this.counter, undefined, frames);
    return writeData(this.remoteIndex, this.counter++, ciphertext);
  }

  isReplay(packet: Buffer): boolean {
    return !this.window.admits(packet.readUInt32LE(HEADER_BYTES));
  }

  /** Undefined if forged. The header needs no tag of its own: the index picks the key and the counter is the nonce. */
  open(packet: Buffer): { frames: Buffer; overtaken: boolean } | undefined {
    const counter = packet.readUInt32LE(HEADER_BYTES);
    const frames = this.ciphers.receive.decryptWithAd(counter, undefined, packet.subarray(DATA_HEADER_BYTES));
    if (!frames) return undefined;
    this.window.record(counter);
    return { frames, overtaken: counter < this.window.newest };
  }
}
