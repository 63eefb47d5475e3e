import { CaptureError } from './capture-error';

/** Four times the largest snap length of tcpdump and Wireshark. */
export const MAX_PACKET_BYTES = 1 << 20;

/** A link-layer frame, as far as it was captured. */
export interface Packet {
  readonly timeMs: number;
  readonly linkType: number;
  readonly data: Buffer;
}

/** Cuts the chunks of a file into its records. */
export interface Splitter<Record> {
  push(chunk: Buffer): Record[];
  /** The chunks so far end within a record. */
  readonly partial: boolean;
}

export function checkPacketBytes(bytes: number): void {
  if (bytes > MAX_PACKET_BYTES) {
    throw new CaptureError(`it is damaged: a packet of ${bytes} bytes is over the limit of ${MAX_PACKET_BYTES}`);
  }
}
