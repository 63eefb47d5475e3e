// A master's answer is a list of addresses, in as many datagrams as it takes. They have no numbers, and only some
// masters mark the last.

import { addressBytes, addressText, type Endpoint } from '../common';
import { isConnectionless, readConnectionless, writeConnectionless } from '../q3proto';

const HEAD = /^\xff{4}getservers(Ext)?Response[^\\/]*/;
const IPV4 = { separator: 0x5c, bytes: 4 };
const IPV6 = { separator: 0x2f, bytes: 16 };
const END = Buffer.from('\\EOT\0\0\0', 'latin1');
/** Keeps a datagram under 1400 bytes. */
const ENTRIES_PER_PAGE = 190;
const MAX_WORDS = 8;

/** What a game asks for. */
export interface MasterQuery {
  /** Absent for Quake III and OpenArena. */
  readonly gameName?: string;
  readonly protocol: string;
  /** Such as `ctf` and `empty`. */
  readonly words: readonly string[];
}

export function readQuery(datagram: Buffer): MasterQuery | undefined {
  if (!isConnectionless(datagram)) return undefined;
  const { command, args } = readConnectionless(datagram);
  const plain = args.filter((word) => /^[\w=-]{1,32}$/.test(word) && !/^ipv[46]$/.test(word));
  const at = plain.findIndex((word) => /^\d+$/.test(word));
  if (!['getservers', 'getserversext'].includes(command) || at < 0 || at > 1) return undefined;
  return { gameName: plain[at - 1], protocol: plain[at], words: plain.slice(at + 1, at + 1 + MAX_WORDS) };
}

/** As the game would ask a master at that address. */
export function writeQuery({ gameName, protocol, words }: MasterQuery, master: Endpoint): Buffer {
  const start = master.address.includes(':') ? ['getserversExt', gameName ?? 'Quake3Arena'] : ['getservers', gameName];
  return writeConnectionless([...start, protocol, ...words].filter(Boolean).join(' '));
}

/** Undefined if it is no such list. */
export function readPage(datagram: Buffer): { servers: Endpoint[]; isLast: boolean } | undefined {
  const head = HEAD.exec(datagram.toString('latin1'));
  if (!head) return undefined;
  const servers: Endpoint[] = [];
  for (let at = head[0].length; ;) {
    const rest = datagram.subarray(at);
    const kind = [IPV4, IPV6].find(({ separator }) => separator === rest[0]);
    const isLast = rest.length >= 4 && rest.equals(END.subarray(0, rest.length));
    if (isLast || !kind || rest.length < kind.bytes + 3) return { servers, isLast };
    servers.push({ address: addressText(rest.subarray(1, 1 + kind.bytes)), port: rest.readUInt16BE(1 + kind.bytes) });
    at += kind.bytes + 3;
  }
}

/** Of IPv4 addresses. The game takes an entry only if a separator follows it. */
export function writePages(servers: readonly Endpoint[]): Buffer[] {
  const count = Math.max(1, Math.ceil(servers.length / ENTRIES_PER_PAGE));
  return Array.from({ length: count }, (_, page) => {
    const entries = servers
      .slice(page * ENTRIES_PER_PAGE, (page + 1) * ENTRIES_PER_PAGE)
      .map(({ address, port }) => Buffer.of(IPV4.separator, ...addressBytes(address), port >> 8, port & 0xff));
    const end = page === count - 1 ? END : Buffer.of(IPV4.separator);
    return Buffer.concat([writeConnectionless('getserversResponse'), ...entries, end]);
  });
}
