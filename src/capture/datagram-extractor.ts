import type { Datagram } from './datagram';
import { UDP } from './headers';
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
    if (!udp || udp.length < UDP.span) return undefined;

    const cut = udp.data.length < udp.length;
    this.counts.udpDatagrams++;
    if (cut) this.counts.cutDatagrams++;
    if (udp.data.length < UDP.span) return undefined;
    const header = UDP.decode(udp.data);
    return {
      timeMs,
      from: { address: udp.source, port: header.sourcePort },
      to: { address: udp.destination, port: header.destinationPort },
      payload: udp.data.subarray(UDP.span, header.length < UDP.span ? undefined : header.length),
      cut,
    };
  }
}
