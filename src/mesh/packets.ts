// The four datagrams. Integers are little-endian. An index is a random number by which its owner finds a handshake
// or a session, so a stranger's datagram costs one look-up.
//
//   hello   version 1  sender's index (4)  sender's slot  receiver's slot  sender's fingerprint (16)  Noise (66)  MAC (16)
//   reply   version 2  receiver's index (4)  sender's index (4)  Noise (96)
//   finish  version 3  receiver's index (4)  Noise (64)
//   data    version 4  receiver's index (4)  counter (4)  encrypted frames  tag (16)
import { createHmac, timingSafeEqual } from 'node:crypto';
import { DHLEN, TAGLEN } from './noise';
import type { Room } from './room';
import { FINGERPRINT_BYTES } from './token';

export const VERSION = 1;
export const PacketType = { HELLO: 1, REPLY: 2, FINISH: 3, DATA: 4 } as const;
export const HEADER_BYTES = 6;
export const DATA_HEADER_BYTES = HEADER_BYTES + 4;
export const MIN_PACKET_BYTES = DATA_HEADER_BYTES + TAGLEN;
export const MAX_PACKET_BYTES = 512;
export const REPLY_BYTES = HEADER_BYTES + 4 + 2 * DHLEN + 2 * TAGLEN;

const MAC_BYTES = 16;
const HELLO_NOISE_OFFSET = HEADER_BYTES + 2 + FINGERPRINT_BYTES;
/** Makes a hello as long as its reply, so that a forged source gains nothing. */
export const HELLO_PADDING = Buffer.alloc(REPLY_BYTES - HELLO_NOISE_OFFSET - DHLEN - MAC_BYTES);

/** What the server vouches for: this key plays in this slot. */
export interface Identity {
  readonly slot: number;
  readonly fingerprint: Buffer;
}

export interface Hello {
  readonly index: number;
  readonly sender: Identity;
  readonly receiverSlot: number;
  readonly noise: Buffer;
  /** Equal for the retransmissions of one hello. */
  readonly id: string;
}

export function writePacket(type: number, index: number, ...body: Buffer[]): Buffer {
  return Buffer.concat([Buffer.of(VERSION, type), uint32(index), ...body]);
}

/** Spelt out, as a thousand of these leave each second. */
export function writeData(index: number, counter: number, ciphertext: Buffer): Buffer {
  const packet = Buffer.allocUnsafe(DATA_HEADER_BYTES + ciphertext.length);
  packet[0] = VERSION;
  packet[1] = PacketType.DATA;
  packet.writeUInt32LE(index, 2);
  packet.writeUInt32LE(counter, HEADER_BYTES);
  packet.set(ciphertext, DATA_HEADER_BYTES);
  return packet;
}

export function uint32(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(4);
  bytes.writeUInt32LE(value);
  return bytes;
}

export function indexOf(packet: Buffer): number {
  return packet.readUInt32LE(2);
}

/** Binds the slots into the handshake, so that a key which is copied into another slot links with nobody there. */
export function prologue(initiator: Identity, responder: Identity): Buffer {
  const slots = Buffer.of(VERSION, initiator.slot, responder.slot);
  return Buffer.concat([Buffer.from('q3mesh'), slots, initiator.fingerprint, responder.fingerprint]);
}

/** Shows that the sender has read our token, which is no more than being on our server, and is in our room. */
function mac(sender: Buffer, receiver: Buffer, message: Buffer, room: Room | undefined): Buffer {
  return createHmac('sha256', Buffer.concat(room ? [sender, receiver, room.helloKey] : [sender, receiver]))
    .update(message)
    .digest()
    .subarray(0, MAC_BYTES);
}

export function writeHello(index: number, sender: Identity, receiver: Identity, noise: Buffer, room?: Room): Buffer {
  const message = writePacket(
    PacketType.HELLO,
    index,
    Buffer.of(sender.slot, receiver.slot),
    sender.fingerprint,
    noise,
  );
  return Buffer.concat([message, mac(sender.fingerprint, receiver.fingerprint, message, room)]);
}

/** Undefined unless the hello is meant for the key with this fingerprint. */
export function readHello(packet: Buffer, ownFingerprint: Buffer, room: Room | undefined): Hello | undefined {
  if (packet.length < REPLY_BYTES) return undefined;
  const fingerprint = packet.subarray(HEADER_BYTES + 2, HELLO_NOISE_OFFSET);
  const [message, tag] = [packet.subarray(0, -MAC_BYTES), packet.subarray(-MAC_BYTES)];
  if (!timingSafeEqual(tag, mac(fingerprint, ownFingerprint, message, room))) return undefined;
  return {
    index: indexOf(packet),
    sender: { slot: packet[HEADER_BYTES], fingerprint: Buffer.from(fingerprint) },
    receiverSlot: packet[HEADER_BYTES + 1],
    noise: Buffer.from(message.subarray(HELLO_NOISE_OFFSET)),
    id: tag.toString('hex'),
  };
}
