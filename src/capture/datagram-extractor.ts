import type { Datagram } from './datagram';
import { UDP, UDP_AT } from './headers';
import { readIp } from './ip';
import { IpFragments } from './ip-fragments';
import { ipOffset, isSupportedLinkType } from './link';
import type { Packet } from './packet';

/** Takes captured packets down to their UDP datagrams, and counts what it meets. */
export class DatagramExtractor {
  readonly counts = { packets: 0, udpDatagrams: 0, cutDatagrams: 0, unsupportedPackets: 0 };
  unsupportedLinkType: number | undefined;
  private readonly fragments = new IpFragments();

  extract({ timeMs, linkType, data }: Packet): Datagram | undefined {
    this.counts.packets++;
    if (!isSupportedLinkType(linkType)) {
      this.counts.unsupportedPackets++;
      this.unsupportedLinkType = linkType;
      return undefined;
    }
    const at = ipOffset(linkType, data);
    const part = at === undefined ? undefined : readIp(data, at);
    const udp = part && this.fragments.add(part, timeMs);
    if (!udp || udp.start + UDP.span > udp.end) return undefined;

    const { frame, start, end } = udp;
    const cut = frame.length < end;
    this.counts.udpDatagrams++;
    if (cut) this.counts.cutDatagrams++;
    if (frame.length < start + UDP.span) return undefined;
    const length = frame.readUInt16BE(start + UDP_AT.length);
    return {
      timeMs,
      from: { address: udp.source, port: frame.readUInt16BE(start + UDP_AT.sourcePort) },
      to: { address: udp.destination, port: frame.readUInt16BE(start + UDP_AT.destinationPort) },
      payload: frame.subarray(start + UDP.span, length < UDP.span ? end : Math.min(end, start + length)),
      cut,
    };
  }
}
