import { ipv4Text, ipv6Text } from './address';
import { IPV4, IPV6, IPV6_EXTENSION, PROTOCOL_UDP } from './headers';

/** The part of an IP packet that is a UDP datagram, or a fragment of one. */
export interface UdpPart {
  readonly source: string;
  readonly destination: string;
  /** Bytes on the wire. `data` is shorter if the snap length cut it. */
  readonly length: number;
  readonly data: Buffer;
  readonly fragment: { readonly id: number; readonly offset: number; readonly more: boolean } | undefined;
}

const Extension = { hopByHop: 0, routing: 43, fragment: 44, authentication: 51, options: 60 } as const;
const EXTENSIONS: readonly number[] = Object.values(Extension);

export function readIp(frame: Buffer, at: number): UdpPart | undefined {
  if (at + IPV4.span <= frame.length && frame[at] >> 4 === 4) return readIpv4(frame, at);
  if (at + IPV6.span <= frame.length && frame[at] >> 4 === 6) return readIpv6(frame, at);
  return undefined;
}

function readIpv4(frame: Buffer, at: number): UdpPart | undefined {
  const header = IPV4.decode(frame, at);
  const start = at + (header.versionAndWords & 15) * 4;
  // A network card that segments for the kernel leaves the length at 0.
  const end = header.length === 0 ? frame.length : at + header.length;
  if (header.protocol !== PROTOCOL_UDP || start < at + IPV4.span || start > end) return undefined;
  const offset = (header.flagsAndOffset & 0x1fff) * 8;
  const more = (header.flagsAndOffset & 0x2000) !== 0;
  return {
    source: ipv4Text(header.source),
    destination: ipv4Text(header.destination),
    length: end - start,
    data: frame.subarray(start, end),
    fragment: more || offset > 0 ? { id: header.id, offset, more } : undefined,
  };
}

function readIpv6(frame: Buffer, at: number): UdpPart | undefined {
  const header = IPV6.decode(frame, at);
  const end = at + IPV6.span + header.payloadLength;
  let start = at + IPV6.span;
  let { next } = header;
  let fragment: UdpPart['fragment'];
  while (!fragment && EXTENSIONS.includes(next) && start + IPV6_EXTENSION.span <= frame.length) {
    const extension = IPV6_EXTENSION.decode(frame, start);
    start += IPV6_EXTENSION.span;
    if (next === Extension.fragment) {
      fragment = { id: extension.id, offset: extension.offsetAndMore & ~7, more: (extension.offsetAndMore & 1) === 1 };
    } else {
      start += extension.length * (next === Extension.authentication ? 4 : 8);
    }
    next = extension.next;
  }
  if (next !== PROTOCOL_UDP || start > end) return undefined;
  return {
    source: ipv6Text(header.source),
    destination: ipv6Text(header.destination),
    length: end - start,
    data: frame.subarray(start, end),
    fragment,
  };
}
