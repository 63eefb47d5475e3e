// The bit stream of a message. Bits fill each byte from its low end. A value of N bits is its lowest N mod 8 bits raw,
// then each remaining byte, lowest first, in the static Huffman code. Nothing is byte-aligned.

import { Limit } from './constants';
import { ProtocolError } from './protocol-error';
import { CODE_LENGTHS, CODES, DECODING, LONGEST_CODE } from './static-huffman';
import { filterText } from './text';

/** Whole numbers from -4096 to 4095 have a short form as floats. */
const SHORT_FLOAT_BITS = 13;
const SHORT_FLOAT_BIAS = 1 << (SHORT_FLOAT_BITS - 1);

const asFloat = new Float32Array(1);
const asChars = Buffer.alloc(Limit.bigStringChars);
const asInt = new Int32Array(asFloat.buffer);

/** Keeps the low bits that a width holds. A negative width extends the sign, and 32 bits are always signed. */
export function fitWidth(value: number, width: number): number {
  return width < 0 ? (value << (32 + width)) >> (32 + width) : value & (-1 >>> (32 - width));
}

export class BitReader {
  /** The next `available` bits, from the low end. */
  private window = 0;
  private available = 0;
  private next = 0;

  constructor(private readonly data: Uint8Array) {}

  /** Bits read so far. */
  get position(): number {
    return this.next * 8 - this.available;
  }

  flag(): boolean {
    if (this.available === 0) this.refill();
    return this.take(1) === 1;
  }

  byte(): number {
    if (this.available < LONGEST_CODE) this.refill();
    const entry = DECODING[this.window & ((1 << LONGEST_CODE) - 1)];
    if (entry === 0) fail('invalid Huffman code');
    this.take(entry >> 8);
    return entry & 0xff;
  }

  /** `width` is as for `fitWidth`. */
  int(width: number): number {
    const bits = width < 0 ? -width : width;
    const raw = bits & 7;
    if (this.available < raw) this.refill();
    let value = this.take(raw);
    for (let shift = raw; shift < bits; shift += 8) value |= this.byte() << shift;
    return width < 0 ? fitWidth(value, width) : value;
  }

  float(): number {
    if (!this.flag()) return this.int(SHORT_FLOAT_BITS) - SHORT_FLOAT_BIAS;
    asInt[0] = this.int(32);
    return asFloat[0];
  }

  bytes(count: number): Uint8Array {
    const bytes = new Uint8Array(count);
    for (let i = 0; i < count; i++) bytes[i] = this.byte();
    return bytes;
  }

  string(maxChars: number = Limit.stringChars): string {
    let length = 0;
    for (let char = this.byte(); char !== 0; char = this.byte()) {
      if (length === maxChars) fail(`string of over ${maxChars} characters`);
      asChars[length++] = char;
    }
    return filterText(asChars.toString('latin1', 0, length));
  }

  private refill(): void {
    const { data } = this;
    let { window, available, next } = this;
    for (; available <= 23 && next < data.length; available += 8) window |= data[next++] << available;
    this.window = window;
    this.available = available;
    this.next = next;
  }

  private take(count: number): number {
    const { window } = this;
    this.window = window >> count;
    if ((this.available -= count) < 0) fail('message ends too early');
    return window & ((1 << count) - 1);
  }
}

/** Out of line, which keeps the readers small enough for V8 to inline. */
function fail(reason: string): never {
  throw new ProtocolError(reason);
}

export class BitWriter {
  private data = Buffer.allocUnsafe(256);
  private length = 0;
  private pending = 0;
  private pendingBits = 0;

  /** Returns the flag, since what follows usually depends on it. */
  flag(value: boolean): boolean {
    this.raw(value ? 1 : 0, 1);
    return value;
  }

  byte(value: number): void {
    this.raw(CODES[value & 0xff], CODE_LENGTHS[value & 0xff]);
  }

  int(value: number, width: number): void {
    const bits = width < 0 ? -width : width;
    const raw = bits & 7;
    this.raw(value & ((1 << raw) - 1), raw);
    for (let shift = raw; shift < bits; shift += 8) this.byte(value >> shift);
  }

  float(value: number): void {
    asFloat[0] = value;
    const rounded = asFloat[0];
    const short = Number.isInteger(rounded) && rounded >= -SHORT_FLOAT_BIAS && rounded < SHORT_FLOAT_BIAS;
    if (this.flag(!short)) this.int(asInt[0], 32);
    else this.int(rounded + SHORT_FLOAT_BIAS, SHORT_FLOAT_BITS);
  }

  bytes(bytes: Uint8Array): void {
    for (const byte of bytes) this.byte(byte);
  }

  string(text: string, maxChars: number = Limit.stringChars): void {
    if (text.length > maxChars) throw new ProtocolError(`string of over ${maxChars} characters`);
    this.bytes(Buffer.from(filterText(text), 'latin1'));
    this.byte(0);
  }

  /** Adds a last byte even when no bits are left for it: without one the engine fails to read the last value. */
  finish(): Buffer {
    this.push(this.pending);
    return this.data.subarray(0, this.length);
  }

  private raw(bits: number, count: number): void {
    this.pending |= bits << this.pendingBits;
    for (this.pendingBits += count; this.pendingBits >= 8; this.pendingBits -= 8) {
      this.push(this.pending);
      this.pending >>= 8;
    }
  }

  private push(byte: number): void {
    if (this.length === this.data.length) {
      if (this.length >= Limit.messageBytes) throw new ProtocolError(`message of over ${Limit.messageBytes} bytes`);
      this.data = Buffer.concat([this.data], Math.min(this.length * 4, Limit.messageBytes));
    }
    this.data[this.length++] = byte;
  }
}
