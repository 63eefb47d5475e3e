import { PassThrough } from 'node:stream';
import { parse } from 'pcap-parser';
import { CaptureError } from './capture-error';
import { checkPacketBytes, type Packet, type Splitter } from './packet';

export const MICROSECOND_MAGIC = 0xa1b2c3d4;
const NANOSECOND_MAGIC = 0xa1b23c4d;
export const FILE_HEADER_BYTES = 24;
export const RECORD_HEADER_BYTES = 16;

export function isPcap(head: Buffer): boolean {
  return [head.readUInt32LE(0), head.readUInt32BE(0)].some(
    (word) => word === MICROSECOND_MAGIC || word === NANOSECOND_MAGIC,
  );
}

/** Classic pcap, through pcap-parser. That library knows neither nanoseconds nor limits, nor that a file was cut. */
export class PcapSplitter implements Splitter<Packet> {
  private readonly input = new PassThrough();
  private readonly packets: Packet[] = [];
  private ticksPerMs = 1e3;
  private linkType = 0;
  private pushed = 0;
  private parsed = 0;

  constructor() {
    parse(this.input)
      .on('globalHeader', ({ linkLayerType }) => {
        // The upper bits tell of frame check sequences.
        this.linkType = linkLayerType & 0xffff;
        this.parsed += FILE_HEADER_BYTES;
      })
      .on('packetHeader', ({ capturedLength }) => checkPacketBytes(capturedLength))
      .on('packet', ({ header, data }) => {
        const timeMs = header.timestampSeconds * 1000 + header.timestampMicroseconds / this.ticksPerMs;
        this.packets.push({ timeMs, linkType: this.linkType, data });
        this.parsed += RECORD_HEADER_BYTES + data.length;
      })
      .on('error', () => {
        throw new CaptureError('its version of the pcap format is not 2.4');
      });
  }

  get partial(): boolean {
    return this.parsed < this.pushed;
  }

  push(chunk: Buffer): Packet[] {
    if (this.pushed === 0) this.takeResolution(chunk);
    this.pushed += chunk.length;
    // Emitted rather than written, so that packets and errors come back within this call.
    this.input.emit('data', chunk);
    return this.packets.splice(0);
  }

  /** The nanosecond format differs in its magic number alone, so the library is shown the one that it knows. */
  private takeResolution(head: Buffer): void {
    if (head.readUInt32LE(0) === NANOSECOND_MAGIC) head.writeUInt32LE(MICROSECOND_MAGIC, 0);
    else if (head.readUInt32BE(0) === NANOSECOND_MAGIC) head.writeUInt32BE(MICROSECOND_MAGIC, 0);
    else return;
    this.ticksPerMs = 1e6;
  }
}
