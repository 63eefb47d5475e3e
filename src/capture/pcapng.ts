// pcapng is a series of blocks: u32 type, u32 total length, a body, and the length again. A section header sets the
// byte order and starts a new list of interfaces, each with its own link type and clock.

import { CaptureError } from './capture-error';
import { checkPacketBytes, type Packet, type Splitter } from './packet';

const Block = { section: 0x0a0d0d0a, interface: 1, oldPacket: 2, simplePacket: 3, packet: 6 } as const;
const Option = { end: 0, timeResolution: 9, timeOffset: 14 } as const;
const BYTE_ORDER_MAGIC = 0x1a2b3c4d;
const EMPTY_BLOCK_BYTES = 12;

/** The blocks that we read, each with the least length that holds its fixed fields. */
const LEAST_BYTES = new Map<number, number>([
  [Block.interface, 20],
  [Block.oldPacket, 32],
  [Block.simplePacket, 16],
  [Block.packet, 32],
]);

interface Interface {
  readonly linkType: number;
  readonly snapLength: number;
  ticksPerSecond: number;
  offsetSeconds: number;
}

export function isPcapng(head: Buffer): boolean {
  return head.readUInt32LE(0) === Block.section;
}

const damaged = (what: string): CaptureError => new CaptureError(`it is damaged: ${what}`);

export class PcapngSplitter implements Splitter<Packet> {
  private bytes: Buffer = Buffer.alloc(0);
  private view = new DataView(this.bytes.buffer);
  /** Where the next block starts. It lies beyond `bytes` while a block of no interest goes by. */
  private next = 0;
  private littleEndian = true;
  private interfaces: Interface[] = [];
  private timeMs = 0;

  get partial(): boolean {
    return this.next !== this.bytes.length;
  }

  push(chunk: Buffer): Packet[] {
    const rest = this.bytes.subarray(this.next);
    this.next = Math.max(0, this.next - this.bytes.length);
    this.bytes = Buffer.concat([rest, chunk]);
    this.view = new DataView(this.bytes.buffer, this.bytes.byteOffset, this.bytes.length);

    const packets: Packet[] = [];
    while (this.next + EMPTY_BLOCK_BYTES <= this.bytes.length) {
      const at = this.next;
      const type = this.u32(at);
      if (type === Block.section) this.startSection(at);
      const length = this.u32(at + 4);
      const least = LEAST_BYTES.get(type);
      if (length < (least ?? EMPTY_BLOCK_BYTES) || length % 4 !== 0) throw damaged(`a block of ${length} bytes`);
      if (least !== undefined) {
        checkPacketBytes(length);
        if (at + length > this.bytes.length) break;
        if (type === Block.interface) this.addInterface(at, at + length - 4);
        else packets.push(this.readPacket(type, at, at + length - 4));
      }
      this.next += length;
    }
    return packets;
  }

  private startSection(at: number): void {
    this.littleEndian = this.bytes.readUInt32LE(at + 8) === BYTE_ORDER_MAGIC;
    if (this.u32(at + 8) !== BYTE_ORDER_MAGIC) throw damaged('a section has no byte order mark');
    this.interfaces = [];
  }

  private addInterface(at: number, end: number): void {
    const added = { linkType: this.u16(at + 8), snapLength: this.u32(at + 12), ticksPerSecond: 1e6, offsetSeconds: 0 };
    this.interfaces.push(added);
    for (let option = at + 16; option + 4 <= end;) {
      const [code, length, value] = [this.u16(option), this.u16(option + 2), option + 4];
      if (code === Option.end || value + length > end) return;
      if (code === Option.timeResolution && length === 1) {
        added.ticksPerSecond = (this.bytes[value] & 0x80 ? 2 : 10) ** (this.bytes[value] & 0x7f);
      } else if (code === Option.timeOffset && length === 8) {
        added.offsetSeconds = Number(this.view.getBigInt64(value, this.littleEndian));
      }
      option = value + ((length + 3) & ~3);
    }
  }

  private readPacket(type: number, at: number, end: number): Packet {
    const index = type === Block.packet ? this.u32(at + 8) : type === Block.oldPacket ? this.u16(at + 8) : 0;
    if (index >= this.interfaces.length) throw damaged(`a packet names interface ${index}, which is not described`);
    const { linkType, snapLength, ticksPerSecond, offsetSeconds } = this.interfaces[index];

    if (type === Block.simplePacket) {
      // It has no time of its own, and no captured length.
      const length = Math.min(this.u32(at + 8), snapLength || Infinity, end - (at + 12));
      return { timeMs: this.timeMs, linkType, data: this.bytes.subarray(at + 12, at + 12 + length) };
    }
    const [start, length] = [at + 28, this.u32(at + 20)];
    if (start + length > end) throw damaged('a packet is longer than its block');
    this.timeMs = ((this.u32(at + 12) * 2 ** 32 + this.u32(at + 16)) / ticksPerSecond + offsetSeconds) * 1000;
    return { timeMs: this.timeMs, linkType, data: this.bytes.subarray(start, start + length) };
  }

  private u16(at: number): number {
    return this.view.getUint16(at, this.littleEndian);
  }

  private u32(at: number): number {
    return this.view.getUint32(at, this.littleEndian);
  }
}
