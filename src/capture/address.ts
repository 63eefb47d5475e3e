import { addressBytes, addressText, BoundedMap } from '../common';

const ipv4Texts = new BoundedMap<number, string>(1024);
const ipv6Texts = new BoundedMap<string, string>(1024);

/** Remembered, since a string that is used again need not be hashed again. */
export function ipv4Text(address: number): string {
  let text = ipv4Texts.get(address);
  if (text === undefined) {
    text = [24, 16, 8, 0].map((shift) => (address >> shift) & 255).join('.');
    ipv4Texts.set(address, text);
  }
  return text;
}

/** In the short form that sockets report. */
export function ipv6Text(address: Buffer): string {
  const hex = address.toString('hex');
  let text = ipv6Texts.get(hex);
  if (text === undefined) {
    text = addressText(address);
    ipv6Texts.set(hex, text);
  }
  return text;
}

const IPV4_MAPPED = Buffer.from('00000000000000000000ffff', 'hex');

/** 16 bytes. An IPv4 address is mapped, as in `::ffff:192.0.2.1`. */
export function ipv6Bytes(address: string): Buffer {
  const bytes = addressBytes(address);
  return bytes.length === 4 ? Buffer.concat([IPV4_MAPPED, bytes]) : bytes;
}

/** The IPv4 address within a mapped one. A dual-stack socket bound to `::` also speaks IPv4, from 0.0.0.0. */
export function asIpv4(address: Buffer): number | undefined {
  const mapped = IPV4_MAPPED.equals(address.subarray(0, IPV4_MAPPED.length));
  return mapped || address.every((byte) => byte === 0) ? address.readUInt32BE(IPV4_MAPPED.length) : undefined;
}
