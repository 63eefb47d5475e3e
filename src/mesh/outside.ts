// What anybody who sees the mesh's packets pass can tell of them.

import { Limit } from '../q3proto';
import { HEADER_BYTES, PacketType, REPLY_BYTES, VERSION } from './packets';

/** Of whatever type, as a later release may add some. One datagram in 256 of any other protocol passes too. */
export const mayBeMeshPacket = (datagram: Buffer): boolean => datagram[0] === VERSION;

/** The slots of a hello's sender and receiver. */
export function slotsInHello(datagram: Buffer): readonly [from: number, to: number] | undefined {
  if (!mayBeMeshPacket(datagram) || datagram[1] !== PacketType.HELLO || datagram.length !== REPLY_BYTES)
    return undefined;
  const slots = [datagram[HEADER_BYTES], datagram[HEADER_BYTES + 1]] as const;
  return slots.every((slot) => slot < Limit.clients) ? slots : undefined;
}
