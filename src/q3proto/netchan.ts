// The sequenced channel. A datagram is, in little-endian:
//
//   u32  sequence, with bit 31 set on a fragment
//   u16  qport, towards the server only: it names the client when a NAT changes its port
//   u32  checksum, in checksum framing only
//   u16  offset and u16 length, on fragments only
//        payload

import { Limit } from './constants';
import type { Framing } from './types';

export interface ChannelKeys {
  readonly framing: Framing;
  readonly challenge: number;
  readonly qport: number;
}

export type Direction = 'to-server' | 'to-client';

export type IgnoredReason =
  'too-short' | 'too-long' | 'wrong-qport' | 'bad-checksum' | 'stale' | 'too-far-ahead' | 'missing-fragment';

export type Arrival =
  | { kind: 'message'; sequence: number; payload: Buffer }
  | { kind: 'fragment' }
  | { kind: 'ignored'; reason: IgnoredReason };

const FRAGMENT_BIT = 1 << 31;
const FRAGMENT_HEADER_BYTES = 4;

/** Our choice: more than a peer sends before it times out. Noise must not make all later messages look stale. */
const MAX_SEQUENCE_GAP = 1 << 18;

const checksum = (challenge: number, sequence: number): number => challenge ^ Math.imul(sequence, challenge);
const checksumOffset = (direction: Direction): number => (direction === 'to-server' ? 6 : 4);
const headerBytes = (framing: Framing, direction: Direction): number =>
  checksumOffset(direction) + (framing === 'checksum' ? 4 : 0);
const ignored = (reason: IgnoredReason): Arrival => ({ kind: 'ignored', reason });

/** At the usual few dozen bytes, a loop takes a fraction of the time of `Buffer.from` on a view. */
function copyFrom(bytes: Buffer, start: number): Buffer {
  const copy = Buffer.allocUnsafe(bytes.length - start);
  for (let i = 0; i < copy.length; i++) copy[i] = bytes[start + i];
  return copy;
}

function hasChecksum(datagram: Buffer, direction: Direction, challenge: number): boolean {
  const at = checksumOffset(direction);
  if (datagram.length < at + 4) return false;
  return datagram.readInt32LE(at) === checksum(challenge, datagram.readInt32LE(0) & ~FRAGMENT_BIT);
}

/** The handshake does not settle the framing: protocol 71 is used with both. A sequenced datagram does. */
export function detectFraming(datagram: Buffer, direction: Direction, challenge: number): Framing {
  return hasChecksum(datagram, direction, challenge) ? 'checksum' : 'legacy';
}

/** Of a sequenced datagram to the server. */
export const qportOf = (datagram: Buffer): number | undefined =>
  datagram.length >= checksumOffset('to-server') ? datagram.readUInt16LE(4) : undefined;

export function frameMessage(keys: ChannelKeys, direction: Direction, sequence: number, payload: Buffer): Buffer[] {
  const fragmented = payload.length >= Limit.fragmentBytes;
  const header = headerBytes(keys.framing, direction);
  const start = header + (fragmented ? FRAGMENT_HEADER_BYTES : 0);
  const datagrams: Buffer[] = [];
  // Only a short fragment ends a message, so an exact multiple ends with an empty one.
  for (let offset = 0; offset <= payload.length; offset += Limit.fragmentBytes) {
    const length = Math.min(Limit.fragmentBytes, payload.length - offset);
    const datagram = Buffer.allocUnsafe(start + length);
    datagram.writeInt32LE(fragmented ? sequence | FRAGMENT_BIT : sequence, 0);
    if (direction === 'to-server') datagram.writeUInt16LE(keys.qport & 0xffff, 4);
    if (keys.framing === 'checksum') datagram.writeInt32LE(checksum(keys.challenge, sequence), header - 4);
    if (fragmented) datagram.writeInt32LE(offset | (length << 16), header);
    payload.copy(datagram, start, offset, offset + length);
    datagrams.push(datagram);
  }
  return datagrams;
}

/** Turns the datagrams of one direction into whole payloads in rising order. Each payload is a private copy. */
export class Reassembler {
  private sequence = 0;
  private previousSequence = 0;
  private partial: { sequence: number; pieces: Buffer[] } | undefined;

  constructor(
    private readonly keys: ChannelKeys,
    private readonly direction: Direction,
  ) {}

  receive(datagram: Buffer): Arrival {
    const { keys, direction } = this;
    const header = headerBytes(keys.framing, direction);
    if (datagram.length < header) return ignored('too-short');
    if (direction === 'to-server' && datagram.readUInt16LE(4) !== (keys.qport & 0xffff)) return ignored('wrong-qport');
    if (keys.framing === 'checksum' && !hasChecksum(datagram, direction, keys.challenge))
      return ignored('bad-checksum');

    const word = datagram.readInt32LE(0);
    const sequence = word & ~FRAGMENT_BIT;
    if (sequence <= this.sequence) return ignored('stale');
    if (this.sequence > 0 && sequence - this.sequence > MAX_SEQUENCE_GAP) return ignored('too-far-ahead');
    if (word & FRAGMENT_BIT) return this.receiveFragment(sequence, datagram.subarray(header));
    if (datagram.length - header > Limit.messageBytes) return ignored('too-long');
    return this.complete(sequence, copyFrom(datagram, header));
  }

  /** The last payload was no message, so its sequence number proves nothing either. */
  retract(): void {
    this.sequence = this.previousSequence;
  }

  private receiveFragment(sequence: number, fragment: Buffer): Arrival {
    if (fragment.length < FRAGMENT_HEADER_BYTES) return ignored('too-short');
    const offset = fragment.readUInt16LE(0);
    const length = fragment.readUInt16LE(2);
    if (FRAGMENT_HEADER_BYTES + length > fragment.length) return ignored('too-short');
    if (offset + length > Limit.messageBytes) return ignored('too-long');

    const pieces = this.partial?.sequence === sequence ? this.partial.pieces : [];
    const expected = pieces.length * Limit.fragmentBytes;
    if (offset !== expected) return ignored(offset < expected ? 'stale' : 'missing-fragment');
    pieces.push(Buffer.from(fragment.subarray(FRAGMENT_HEADER_BYTES, FRAGMENT_HEADER_BYTES + length)));
    const last = length !== Limit.fragmentBytes;
    this.partial = last ? undefined : { sequence, pieces };
    return last ? this.complete(sequence, Buffer.concat(pieces)) : { kind: 'fragment' };
  }

  private complete(sequence: number, payload: Buffer): Arrival {
    this.previousSequence = this.sequence;
    this.sequence = sequence;
    return { kind: 'message', sequence, payload };
  }
}
