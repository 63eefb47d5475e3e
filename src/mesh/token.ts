// A token is base64url of:
//
//   marker and version (12 bits, which read "q1")  flags (4 bits)  key fingerprint (16 bytes)
//   public IPv4 and port (6)  private IPv4 and port (6)  IPv6 and port (18)     each only if its flag is set
//
// In a room the fingerprint's end gives way to a tag, and the addresses are encrypted: see room.ts.
import { createHash } from 'node:crypto';
import { addressBytes, addressText, type Endpoint } from '../common';
import { scopeOf } from './address';
import { type Room, ROOM_TAG_BYTES } from './room';

export const FINGERPRINT_BYTES = 16;
const PREFIX = 'q1';
const ROOM_FLAG = 8;
const ADDRESSES_OFFSET = 2 + FINGERPRINT_BYTES;
const TAG_OFFSET = ADDRESSES_OFFSET - ROOM_TAG_BYTES;
const FIELDS = [
  { flag: 1, bytes: 4, holds: (address: string) => scopeOf(address) === 'public' },
  { flag: 2, bytes: 4, holds: (address: string) => scopeOf(address) !== 'public' },
  { flag: 4, bytes: 16, holds: () => true },
];

export interface Token {
  readonly fingerprint: Buffer;
  readonly addresses: readonly Endpoint[];
}

export type TokenRefusal = 'malformed' | 'other-version' | 'room' | 'not-our-room';

/** In a room, the bytes that the token has no space for are zero. */
export function fingerprintOf(publicKey: Buffer, room?: Room): Buffer {
  const fingerprint = createHash('sha256').update(publicKey).digest().subarray(0, FINGERPRINT_BYTES);
  return room ? fingerprint.fill(0, FINGERPRINT_BYTES - ROOM_TAG_BYTES) : fingerprint;
}

/** True of the tokens of every release, including those that this one cannot read. */
export function isToken(text: string): boolean {
  return /^q\d[\w-]{22,62}$/.test(text);
}

/** Stands for a token where that does not fit. It looks like no cut token, which an earlier release leaves there. */
export const markerOf = (token: string): string =>
  `q:${createHash('sha256').update(token).digest('base64url').slice(0, 3)}`;

export const isMarker = (text: string): boolean => /^q:[\w-]{3}$/.test(text);

export const showsSidecar = (word: string): boolean => isToken(word) || isMarker(word);

/** Takes the first address of each kind. */
export function writeToken({ fingerprint, addresses }: Token, room?: Room): string {
  const head = Buffer.from(`${PREFIX}A`, 'base64url');
  if (room) head[1] |= ROOM_FLAG;
  const parts = [head, fingerprint];
  for (const { flag, bytes, holds } of FIELDS) {
    const chosen = addresses.find(({ address }) => addressBytes(address).length === bytes && holds(address));
    if (!chosen) continue;
    head[1] |= flag;
    parts.push(addressBytes(chosen.address), Buffer.of(chosen.port >> 8, chosen.port & 0xff));
  }
  const data = Buffer.concat(parts);
  return (room?.seal(data.subarray(0, TAG_OFFSET), data.subarray(ADDRESSES_OFFSET)) ?? data).toString('base64url');
}

/** Bytes after the last field are left for later releases. */
export function readToken(text: string, room?: Room): Token | TokenRefusal {
  if (!isToken(text)) return 'malformed';
  if (!text.startsWith(PREFIX)) return 'other-version';
  const data = Buffer.from(text, 'base64url');
  if (room) {
    const plain = data[1] & ROOM_FLAG && room.open(data.subarray(0, TAG_OFFSET), data.subarray(TAG_OFFSET));
    if (!plain) return 'not-our-room';
    data.fill(0, TAG_OFFSET).set(plain, ADDRESSES_OFFSET);
  } else if (data[1] & ROOM_FLAG) return 'room';
  const addresses: Endpoint[] = [];
  let offset = ADDRESSES_OFFSET;
  for (const { flag, bytes } of FIELDS) {
    if (!(data[1] & flag)) continue;
    if (offset + bytes + 2 > data.length) return 'malformed';
    const address = addressText(data.subarray(offset, offset + bytes));
    addresses.push({ address, port: data.readUInt16BE(offset + bytes) });
    offset += bytes + 2;
  }
  return { fingerprint: data.subarray(2, ADDRESSES_OFFSET), addresses };
}
