// Finds the IP packet in a link-layer frame.

export const LINKTYPE_RAW = 101;

interface LinkLayer {
  readonly headerBytes: number;
  /** Where the header says what it carries. Without one, the version in the IP header has to do. */
  readonly etherTypeAt?: number;
}

const LOOPBACK: LinkLayer = { headerBytes: 4 };
const RAW: LinkLayer = { headerBytes: 0 };

/** By LINKTYPE number. */
const LINK_LAYERS = new Map<number, LinkLayer>([
  [0, LOOPBACK], // BSD, macOS, and Npcap on Windows
  [108, LOOPBACK], // OpenBSD
  [1, { headerBytes: 14, etherTypeAt: 12 }], // Ethernet
  [113, { headerBytes: 16, etherTypeAt: 14 }], // Linux cooked v1
  [276, { headerBytes: 20, etherTypeAt: 0 }], // Linux cooked v2
  [LINKTYPE_RAW, RAW],
  [12, RAW], // as older systems number it
  [14, RAW],
  [228, RAW], // IPv4 only
  [229, RAW], // IPv6 only
]);

const IP_ETHER_TYPES = [0x0800, 0x86dd];
const VLAN_ETHER_TYPES = [0x8100, 0x88a8, 0x9100];
const VLAN_TAG_BYTES = 4;

export function isSupportedLinkType(linkType: number): boolean {
  return LINK_LAYERS.has(linkType);
}

/** Undefined if the frame carries something else. */
export function ipOffset(linkType: number, frame: Buffer): number | undefined {
  const layer = LINK_LAYERS.get(linkType);
  if (layer?.etherTypeAt === undefined) return layer?.headerBytes;
  for (let at = layer.headerBytes, typeAt = layer.etherTypeAt; at <= frame.length; at += VLAN_TAG_BYTES) {
    const etherType = frame.readUInt16BE(typeAt);
    if (!VLAN_ETHER_TYPES.includes(etherType)) return IP_ETHER_TYPES.includes(etherType) ? at : undefined;
    typeAt = at + 2;
  }
  return undefined;
}
