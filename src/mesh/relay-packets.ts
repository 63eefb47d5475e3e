// What a sidecar and a relay say to each other. Each datagram starts as a link's does, with the version, a type and an
// index. That is the sidecar's ticket: a random number, which nobody off the path can repeat.
//
//   knock    to the relay    zeros, to the length of a cookie
//   cookie   from it         cookie (16)  the relay's public key (32)
//   join     to it           cookie (16)  public key (32)  counter (4)  slot  for each peer: slot, name (8)  MAC (16)
//   seating  from it         the next cookie (16)  the join's counter (4)  answer  a bit for each slot that is reached (8)
//   bundle   both ways       for each of a link's packets: the peer's slot and the length (2), the packet
//   unknown  from it         nothing: the relay has no seat for that ticket at that address
//   leave    to it           nothing
import { createHmac, timingSafeEqual } from 'node:crypto';
import { Limit } from '../q3proto';
import type { Rate } from './budget';
import { dh, DHLEN, type KeyPair } from './noise';
import { HEADER_BYTES, indexOf, MAX_PACKET_BYTES, MIN_PACKET_BYTES, uint32, VERSION, writePacket } from './packets';

export const RelayType = { KNOCK: 16, COOKIE: 17, JOIN: 18, SEATING: 19, BUNDLE: 20, UNKNOWN: 21, LEAVE: 22 } as const;
export const COOKIE_BYTES = 16;
/** Passes any path without being fragmented. */
export const MAX_BUNDLE_BYTES = 1200;
export const ENTRY_HEADER_BYTES = 2;
/** What a relay takes from one player: UDP payload, in bytes. Twice a sidecar's default upload limit. */
export const RELAYED_RATE: Rate = { burst: 32_000, perSecond: 250_000 };
/** A sidecar repeats its join this often, and loses its seat after missing three. */
export const REJOIN_MS = 2000;

const ANSWERS = ['seated', 'full', 'unlisted'] as const;
const NAME_BYTES = 8;
const MAC_BYTES = 16;
const LENGTH_BITS = 10;
const AFTER_COOKIE = HEADER_BYTES + COOKIE_BYTES;
const COOKIE_PACKET_BYTES = AFTER_COOKIE + DHLEN;
const JOIN_PEERS_OFFSET = AFTER_COOKIE + DHLEN + 5;
const SEATING_BYTES = AFTER_COOKIE + 5 + Limit.clients / 8;

export type RelayAnswer = (typeof ANSWERS)[number];

export interface Join {
  readonly ticket: number;
  readonly cookie: Buffer;
  readonly publicKey: Buffer;
  /** Rises with each join, so that an old one cannot be played again. */
  readonly counter: number;
  readonly slot: number;
  /** The names of the others, by slot. */
  readonly peers: ReadonlyMap<number, string>;
}

export interface Seating {
  readonly cookie: Buffer;
  readonly counter: number;
  readonly answer: RelayAnswer;
  /** The slots whose sidecars have named us as we have them. */
  readonly reached: ReadonlySet<number>;
}

/** As much of a fingerprint as a relay needs, in a room or outside. The link itself checks the whole key. */
export const nameOf = (fingerprint: Buffer): string => fingerprint.toString('hex', 0, NAME_BYTES);

export const relayTypeOf = (datagram: Buffer): number | undefined =>
  datagram.length >= HEADER_BYTES && datagram[0] === VERSION ? datagram[1] : undefined;

export const writeKnock = (ticket: number): Buffer =>
  writePacket(RelayType.KNOCK, ticket, Buffer.alloc(COOKIE_PACKET_BYTES - HEADER_BYTES));

export const isWholeKnock = (datagram: Buffer): boolean => datagram.length >= COOKIE_PACKET_BYTES;

export const writeCookie = (ticket: number, cookie: Buffer, relayKey: Buffer): Buffer =>
  writePacket(RelayType.COOKIE, ticket, cookie, relayKey);

export function readCookie(datagram: Buffer): { cookie: Buffer; relayKey: Buffer } | undefined {
  if (datagram.length < COOKIE_PACKET_BYTES) return undefined;
  return { cookie: cookieIn(datagram), relayKey: Buffer.from(datagram.subarray(AFTER_COOKIE, COOKIE_PACKET_BYTES)) };
}

/** The key of a join's MAC, which only the fingerprint's owner and the relay have. Undefined for a key of low order. */
export function joinKey(own: KeyPair, otherPublicKey: Buffer): Buffer | undefined {
  try {
    return createHmac('sha256', dh(own, otherPublicKey)).update('q3mesh relay').digest();
  } catch {
    return undefined;
  }
}

export function writeJoin({ ticket, cookie, publicKey, counter, slot, peers }: Join, key: Buffer): Buffer {
  const list = [...peers].flatMap(([slot, name]) => [Buffer.of(slot), Buffer.from(name, 'hex')]);
  const message = writePacket(RelayType.JOIN, ticket, cookie, publicKey, uint32(counter), Buffer.of(slot), ...list);
  return Buffer.concat([message, macOf(message, key)]);
}

/** What the join claims. `isSignedWith` tells whether that is true. */
export function readJoin(datagram: Buffer): Join | undefined {
  const count = (datagram.length - JOIN_PEERS_OFFSET - MAC_BYTES) / (1 + NAME_BYTES);
  const slot = datagram[JOIN_PEERS_OFFSET - 1];
  if (!Number.isInteger(count) || count < 0 || count >= Limit.clients || slot >= Limit.clients) return undefined;
  const peers = new Map<number, string>();
  for (let at = JOIN_PEERS_OFFSET; at < datagram.length - MAC_BYTES; at += 1 + NAME_BYTES) {
    peers.set(datagram[at], nameOf(datagram.subarray(at + 1)));
  }
  const publicKey = Buffer.from(datagram.subarray(AFTER_COOKIE, COOKIE_PACKET_BYTES));
  const counter = datagram.readUInt32LE(COOKIE_PACKET_BYTES);
  return { ticket: indexOf(datagram), cookie: cookieIn(datagram), publicKey, counter, slot, peers };
}

export const isSignedWith = (join: Buffer, key: Buffer): boolean =>
  timingSafeEqual(join.subarray(-MAC_BYTES), macOf(join.subarray(0, -MAC_BYTES), key));

export function writeSeating(ticket: number, { cookie, counter, answer, reached }: Seating): Buffer {
  const bits = Buffer.alloc(Limit.clients / 8);
  for (const slot of reached) bits[slot >> 3] |= 1 << (slot & 7);
  return writePacket(RelayType.SEATING, ticket, cookie, uint32(counter), Buffer.of(ANSWERS.indexOf(answer)), bits);
}

export function readSeating(datagram: Buffer): Seating | undefined {
  const answer = datagram.length >= SEATING_BYTES && ANSWERS.at(datagram[AFTER_COOKIE + 4]);
  if (!answer) return undefined;
  const reached = new Set<number>();
  for (let slot = 0; slot < Limit.clients; slot++) {
    if (datagram[AFTER_COOKIE + 5 + (slot >> 3)] & (1 << (slot & 7))) reached.add(slot);
  }
  return { cookie: cookieIn(datagram), counter: datagram.readUInt32LE(AFTER_COOKIE), answer, reached };
}

/** Gathers a link's packets into one datagram, since a relay pays for each datagram far more than for its bytes. */
export class BundleWriter {
  private readonly bytes: Buffer;
  private length = HEADER_BYTES;

  constructor(ticket: number) {
    this.bytes = Buffer.alloc(MAX_BUNDLE_BYTES);
    this.bytes.set(writePacket(RelayType.BUNDLE, ticket));
  }

  get isEmpty(): boolean {
    return this.length === HEADER_BYTES;
  }

  hasRoomFor(packetBytes: number): boolean {
    return this.length + ENTRY_HEADER_BYTES + packetBytes <= MAX_BUNDLE_BYTES;
  }

  /** The packet lies in `source` from `start` to `end`. A loop copies so few bytes faster than a call does. */
  add(slot: number, source: Buffer, start: number, end: number): void {
    const { bytes } = this;
    let at = bytes.writeUInt16LE((slot << LENGTH_BITS) | (end - start), this.length);
    for (let i = start; i < end; i++) bytes[at++] = source[i];
    this.length = at;
  }

  take(): Buffer {
    const datagram = Buffer.from(this.bytes.subarray(0, this.length));
    this.length = HEADER_BYTES;
    return datagram;
  }
}

/** Visits each packet in a bundle. False if it had to stop at one that no link can have sent. */
export function readBundle(datagram: Buffer, visit: (slot: number, start: number, end: number) => void): boolean {
  let start = HEADER_BYTES + ENTRY_HEADER_BYTES;
  while (start <= datagram.length) {
    const header = datagram.readUInt16LE(start - ENTRY_HEADER_BYTES);
    const length = header & ((1 << LENGTH_BITS) - 1);
    if (length < MIN_PACKET_BYTES || length > MAX_PACKET_BYTES || start + length > datagram.length) return false;
    visit(header >> LENGTH_BITS, start, start + length);
    start += length + ENTRY_HEADER_BYTES;
  }
  return true;
}

const cookieIn = (datagram: Buffer): Buffer => Buffer.from(datagram.subarray(HEADER_BYTES, AFTER_COOKIE));

const macOf = (message: Buffer, key: Buffer): Buffer =>
  createHmac('sha256', key).update(message).digest().subarray(0, MAC_BYTES);
