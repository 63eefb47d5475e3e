// The IP and UDP headers, for reading and writing.

import { blob, struct, u16be, u32be, u8, type Structure } from 'buffer-layout';

export const PROTOCOL_UDP = 17;

export const IPV4 = struct<{
  versionAndWords: number;
  service: number;
  length: number;
  id: number;
  flagsAndOffset: number;
  hops: number;
  protocol: number;
  checksum: number;
  source: number;
  destination: number;
}>([
  u8('versionAndWords'),
  u8('service'),
  u16be('length'),
  u16be('id'),
  u16be('flagsAndOffset'),
  u8('hops'),
  u8('protocol'),
  u16be('checksum'),
  u32be('source'),
  u32be('destination'),
]);

export const IPV6 = struct<{
  versionAndFlow: number;
  payloadLength: number;
  next: number;
  hops: number;
  source: Buffer;
  destination: Buffer;
}>([
  u32be('versionAndFlow'),
  u16be('payloadLength'),
  u8('next'),
  u8('hops'),
  blob(16, 'source'),
  blob(16, 'destination'),
]);

/** The first 8 bytes of any IPv6 extension header. The last two fields are those of the fragment header. */
export const IPV6_EXTENSION = struct<{ next: number; length: number; offsetAndMore: number; id: number }>([
  u8('next'),
  u8('length'),
  u16be('offsetAndMore'),
  u32be('id'),
]);

export const UDP = struct<{ sourcePort: number; destinationPort: number; length: number; checksum: number }>([
  u16be('sourcePort'),
  u16be('destinationPort'),
  u16be('length'),
  u16be('checksum'),
]);

/** Where each field lies. Every packet has these headers, and decoding them whole took a tenth of `inspect`'s time. */
export const IPV4_AT = offsetsOf(IPV4, ['length', 'id', 'flagsAndOffset', 'protocol', 'source', 'destination']);
export const UDP_AT = offsetsOf(UDP, ['sourcePort', 'destinationPort', 'length']);

function offsetsOf<T, Name extends keyof T & string>(layout: Structure<T>, names: Name[]): Record<Name, number> {
  return Object.fromEntries(names.map((name) => [name, layout.offsetOf(name)])) as Record<Name, number>;
}
