import { lookup } from 'node:dns/promises';
import { isIPv6, SocketAddress } from 'node:net';
import type { Endpoint } from '../../mesh';

export interface HostAndPort {
  /** A name, or a numeric address without brackets. */
  readonly host: string;
  readonly port: number;
}

/** An IPv4 address on an IPv6 socket starts so. */
export const MAPPED = '::ffff:';

/** What comes with an address that was copied from the game's console, a chat or a server list. */
const PASTED = /^(?:[/\\]?connect\s+|(?:quake3|q3|openarena):\/\/(?:connect\/)?)?"?(.*?)"?\/?$/s;
const HOST_AND_PORT = /^(?:\[(?<ipv6>.+)\]|(?<name>[\p{L}\p{N}._-]+))(?::(?<port>[^:]*))?$/u;

/** Reads `HOST`, `HOST:PORT`, `IPV6` or `[IPV6]:PORT`. Throws with the cause. */
export function parseAddress(text: string, defaultPort?: number): HostAndPort {
  const bare = PASTED.exec(text.trim().toLowerCase())![1];
  if (/^:?\d+$/.test(bare)) throw new Error('The host is missing: write HOST:PORT.');
  const parts: Partial<Record<string, string>> = isIPv6(bare)
    ? { ipv6: bare }
    : (HOST_AND_PORT.exec(bare)?.groups ?? {});
  const host = parts.ipv6 !== undefined && isIPv6(parts.ipv6) ? parts.ipv6 : parts.name;
  if (host === undefined) throw new Error('Write HOST:PORT, or [ADDRESS]:PORT for IPv6.');

  const port = parts.port === undefined ? defaultPort : /^\d+$/.test(parts.port) ? Number(parts.port) : NaN;
  if (port === undefined) throw new Error('The port is missing: write HOST:PORT.');
  if (!(port <= 65535)) throw new Error('The port must be a number up to 65535.');
  return { host, port };
}

/** IPv4 first, as the game does it. The result is spelt as a socket spells a datagram's source. */
export async function resolve({ host, port }: HostAndPort): Promise<Endpoint> {
  try {
    const { address, family } = await lookup(host, { verbatim: false });
    return { address: unmapped(new SocketAddress({ address, family: family === 6 ? 'ipv6' : 'ipv4' }).address), port };
  } catch (error) {
    throw new Error(`Cannot find the host ${host} (${(error as NodeJS.ErrnoException).code}).`, { cause: error });
  }
}

export function formatEndpoint({ address, port }: Endpoint): string {
  return address.includes(':') ? `[${address}]:${port}` : `${address}:${port}`;
}

export const unmapped = (address: string): string =>
  address.startsWith(MAPPED) && address.includes('.') ? address.slice(MAPPED.length) : address;

export const isWildcard = (address: string): boolean => address === '0.0.0.0' || address === '::';
