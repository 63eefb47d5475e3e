import { struct, u16, u32 } from 'buffer-layout';
import { ipv6Bytes, asIpv4 } from './address';
import type { Datagram } from './datagram';
import { IPV4, IPV6, PROTOCOL_UDP, UDP } from './headers';
import { LINKTYPE_RAW } from './link';
import { FILE_HEADER_BYTES, MICROSECOND_MAGIC, RECORD_HEADER_BYTES } from './pcap';

const SNAP_LENGTH = 262_144;
const HOPS = 64;

const FILE_HEADER = struct<Record<string, number>>([
  u32('magic'),
  u16('major'),
  u16('minor'),
  u32('zone'),
  u32('accuracy'),
  u32('snapLength'),
  u32('linkType'),
]);
const RECORD_HEADER = struct<Record<string, number>>([u32('seconds'), u32('micros'), u32('captured'), u32('length')]);

/** Makes a classic pcap of raw IP packets. `emit` gets the file header at once, and then one whole record a datagram. */
export class PcapWriter {
  constructor(private readonly emit: (bytes: Buffer) => void) {
    const header = Buffer.alloc(FILE_HEADER_BYTES);
    const fields = { magic: MICROSECOND_MAGIC, major: 2, minor: 4, snapLength: SNAP_LENGTH, linkType: LINKTYPE_RAW };
    FILE_HEADER.encode(fields, header);
    emit(header);
  }

  write({ timeMs, from, to, payload }: Datagram): void {
    const udpLength = UDP.span + payload.length;
    const { ip, addressSum } = ipHeader(ipv6Bytes(from.address), ipv6Bytes(to.address), udpLength);
    const length = ip.length + udpLength;
    const record = Buffer.allocUnsafe(RECORD_HEADER_BYTES + length);

    const micros = Math.round(timeMs * 1000);
    RECORD_HEADER.encode({ seconds: Math.floor(micros / 1e6), micros: micros % 1e6, captured: length, length }, record);
    ip.copy(record, RECORD_HEADER_BYTES);
    const sum = addressSum + PROTOCOL_UDP + from.port + to.port + 2 * udpLength + sumWords(payload);
    const udp = {
      sourcePort: from.port,
      destinationPort: to.port,
      length: udpLength,
      checksum: checksum(sum) || 0xffff,
    };
    UDP.encode(udp, record, RECORD_HEADER_BYTES + ip.length);
    payload.copy(record, record.length - payload.length);
    this.emit(record);
  }
}

/** `addressSum` is the addresses' share in the UDP checksum. */
function ipHeader(from: Buffer, to: Buffer, udpLength: number): { ip: Buffer; addressSum: number } {
  const [source, destination] = [asIpv4(from), asIpv4(to)];
  if (source === undefined || destination === undefined) {
    const ip = Buffer.allocUnsafe(IPV6.span);
    const fields = { versionAndFlow: 6 << 28, payloadLength: udpLength, next: PROTOCOL_UDP, hops: HOPS };
    IPV6.encode({ ...fields, source: from, destination: to }, ip);
    return { ip, addressSum: sumWords(from) + sumWords(to) };
  }
  const ip = Buffer.allocUnsafe(IPV4.span);
  const header = {
    versionAndWords: 0x45,
    service: 0,
    length: IPV4.span + udpLength,
    id: 0,
    flagsAndOffset: 0,
    hops: HOPS,
    protocol: PROTOCOL_UDP,
    checksum: 0,
    source,
    destination,
  };
  IPV4.encode(header, ip);
  header.checksum = checksum(sumWords(ip));
  IPV4.encode(header, ip);
  return { ip, addressSum: source + destination };
}

function sumWords(bytes: Buffer): number {
  let sum = 0;
  for (let at = 0; at < bytes.length; at++) sum += at & 1 ? bytes[at] : bytes[at] << 8;
  return sum;
}

/** RFC 1071. Folding the carries of a sum back into it leaves its remainder by 0xffff. */
function checksum(sum: number): number {
  return (0xffff - (sum % 0xffff)) % 0xffff;
}
