import { ipv4Text, ipv6Text } from './address';
import { IPV4, IPV4_AT, IPV6, IPV6_EXTENSION, PROTOCOL_UDP } from './headers';

/** The part of an IP packet that is a UDP datagram, or a fragment of one. */
export interface UdpPart {
  readonly source: string;
  readonly destination: string;
  readonly frame: Buffer;
  readonly start: number;
  /** Beyond the frame if the snap length cut it. */
  readonly end: number;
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
  const start = at + (frame[at] & 15) * 4;
  const length = frame.readUInt16BE(at + IPV4_AT.length);
  // A network card that segments for the kernel leaves the length at 0.
  const end = length === 0 ? frame.length : at + length;
  if (frame[at + IPV4_AT.protocol] !== PROTOCOL_UDP || start < at + IPV4.span || start > end) return undefined;
  const flagsAndOffset = frame.readUInt16BE(at + IPV4_AT.flagsAndOffset);
  const offset = (flagsAndOffset & 0x1fff) * 8;
  const more = (flagsAndOffset & 0x2000) !== 0;
  return {
    source: ipv4Text(frame.readInt32BE(at + IPV4_AT.source)),
    destination: ipv4Text(frame.readInt32BE(at + IPV4_AT.destination)),
    frame,
    start,
    end,
    fragment: more || offset > 0 ? { id: frame.readUInt16BE(at + IPV4_AT.id), offset, more } : undefined,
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
    frame,
    start,
    end,
    fragment,
  };
}
