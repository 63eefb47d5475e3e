// A demo is what a server sent to one client: records of i32 sequence, i32 length and an unscrambled payload, the first
// of them a gamestate. A length of -1 ends it.

import { atoi, Configstring, infoGet, Limit, ProtocolError, ServerPayloadDecoder } from '../q3proto';
import { CaptureError } from './capture-error';
import type { Splitter } from './packet';

const HEADER_BYTES = 8;
const END = -1;
const PROTOCOLS = { first: 66, last: 71 };

/** Enough of a file to hold the first record of any demo that we read. */
export const DEMO_HEAD_BYTES = HEADER_BYTES + Limit.messageBytes;

export interface DemoRecord {
  readonly sequence: number;
  readonly payload: Buffer;
}

/** Many games keep demos in such records. Only the gamestate tells whose it is. */
export function isDemo(head: Buffer): boolean {
  if (head.length < HEADER_BYTES || head.readUInt32LE(4) > Limit.messageBytes) return false;
  try {
    const payload = head.subarray(HEADER_BYTES, HEADER_BYTES + head.readUInt32LE(4));
    const { gamestate } = new ServerPayloadDecoder().decode(head.readInt32LE(0), payload);
    if (!gamestate) return false;
    const protocol = atoi(infoGet(gamestate.configstrings.get(Configstring.SERVERINFO) ?? '', 'protocol'));
    return protocol === 0 || isReadableProtocol(protocol);
  } catch (error) {
    if (error instanceof ProtocolError) return false;
    throw error;
  }
}

export function isReadableProtocol(protocol: number): boolean {
  return protocol >= PROTOCOLS.first && protocol <= PROTOCOLS.last;
}

export class DemoSplitter implements Splitter<DemoRecord> {
  /** A demo is whole only with its end mark. */
  partial = true;
  private rest: Buffer = Buffer.alloc(0);

  push(chunk: Buffer): DemoRecord[] {
    if (!this.partial) return [];
    const bytes = Buffer.concat([this.rest, chunk]);
    const records: DemoRecord[] = [];
    let at = 0;
    while (at + HEADER_BYTES <= bytes.length) {
      const length = bytes.readInt32LE(at + 4);
      if (length === END) {
        this.partial = false;
        break;
      }
      if (length >>> 0 > Limit.messageBytes) {
        throw new CaptureError(
          `it is damaged: a message of ${length >>> 0} bytes is over the limit of ${Limit.messageBytes}`,
        );
      }
      const end = at + HEADER_BYTES + length;
      if (end > bytes.length) break;
      records.push({ sequence: bytes.readInt32LE(at), payload: bytes.subarray(at + HEADER_BYTES, end) });
      at = end;
    }
    this.rest = bytes.subarray(at);
    return records;
  }
}
