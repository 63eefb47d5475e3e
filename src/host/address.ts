import { lookup } from 'node:dns/promises';
import { isIP, isIPv6, SocketAddress } from 'node:net';
import { networkInterfaces } from 'node:os';
import type { Endpoint } from '../common';

export const SERVER_PORT = 27960;

export interface HostAndPort {
  /** A name, or a numeric address without brackets. */
  readonly host: string;
  readonly port: number;
  /** From `connect -4` or `connect -6`. */
  readonly family?: 4 | 6;
}

/** An IPv4 address on an IPv6 socket starts so. */
export const MAPPED = '::ffff:';

// What comes with an address that was copied from the game's console, a shortcut, a chat or a server list.
const COMMAND = /^(?:[/\\+]?connect\s+)?(?:-(?<family>[46])\s+)?"?/i;
const LINK = /^(?:(?:quake3|q3a?|openarena):(?:\/*connect\/|(?=\/)))?\/*/i;
/** A further command, a comment or a link's query, and the punctuation of a sentence. */
const REMARK = /[;?]|\s\/\//;
const PUNCTUATION = /[\s"/,]/;

const HOST_AND_PORT = /^(?:\[(?<numeric>.+)\]|(?<name>[\p{L}\p{N}._-]+))(?::(?<port>[^:]*))?$/u;
const MAX_PORT = 65535;

/** Reads `HOST`, `HOST:PORT`, `IPV6` or `[IPV6]:PORT`. Throws with the cause. */
export function parseAddress(text: string, defaultPort?: number): HostAndPort {
  const family = COMMAND.exec(text.trim())!.groups!.family as '4' | '6' | undefined;
  let [bare] = text.trim().replace(COMMAND, '').replace(LINK, '').split(REMARK, 1);
  while (PUNCTUATION.test(bare.slice(-1))) bare = bare.slice(0, -1);
  // A larger number is an IPv4 address in one piece.
  if (/^:\d+$/.test(bare) || (/^\d+$/.test(bare) && Number(bare) <= MAX_PORT)) {
    throw new Error('The host is missing: write HOST:PORT.');
  }
  const parts: Partial<Record<string, string>> = isNumeric(bare)
    ? { numeric: bare }
    : (HOST_AND_PORT.exec(bare)?.groups ?? {});
  const host = parts.numeric !== undefined && isNumeric(parts.numeric) ? parts.numeric : parts.name;
  if (host === undefined) throw new Error('Write HOST:PORT, or [ADDRESS]:PORT for IPv6.');

  // The game would make some port of any text, but not the one that was meant.
  const port = parts.port === undefined ? defaultPort : /^\d+\.?$/.test(parts.port) ? Number(parts.port) : NaN;
  if (port === undefined) throw new Error('The port is missing: write HOST:PORT.');
  if (!(port <= MAX_PORT)) throw new Error(`The port must be a number up to ${MAX_PORT}.`);
  // The name of an interface keeps its case.
  const lowerCase = host.replace(/^[^%]+/, (address) => address.toLowerCase());
  return { host: lowerCase, port, ...(family && { family: family === '4' ? 4 : 6 }) };
}

/** An IPv6 address may name its interface after a `%`. */
const isNumeric = (text: string): boolean => isIP(text) === 4 || isIPv6(text.replace(/%[\w.-]+$/, '%0'));

/**
 * IPv4 first and by the system's resolver, as the game does it, so `127.1` and its kin mean the same to both. The
 * result is spelt as a socket spells a datagram's source.
 */
export async function resolve({ host, port, family: wanted }: HostAndPort): Promise<Endpoint> {
  const [name, zone] = host.split('%') as [string, string?];
  const { address, family } = await lookup(name, { family: wanted, verbatim: false }).catch(
    (error: NodeJS.ErrnoException) => {
      throw new Error(`Cannot find the host ${host}${wanted ? ` in IPv${wanted}` : ''} (${error.code}).`, {
        cause: error,
      });
    },
  );
  if (wanted && family !== wanted) throw new Error(`${host} is no IPv${wanted} address.`);
  const spelt = unmapped(new SocketAddress({ address, family: family === 6 ? 'ipv6' : 'ipv4' }).address);
  return { address: zone !== undefined && /^fe[89ab].:/.test(spelt) ? `${spelt}%${zoneOf(zone)}` : spelt, port };
}

/** Sockets know an interface by its number on Windows, and by its name elsewhere. Players write either. */
function zoneOf(written: string): string {
  for (const [name, entries = []] of Object.entries(networkInterfaces())) {
    const number = entries.find(({ scopeid }) => scopeid)?.scopeid?.toString();
    if (number && [name, number].includes(written)) return process.platform === 'win32' ? number : name;
  }
  throw new Error(`This machine has no interface ${written} with a link-local IPv6 address.`);
}

export const unmapped = (address: string): string =>
  address.startsWith(MAPPED) && address.includes('.') ? address.slice(MAPPED.length) : address;

export const isWildcard = (address: string): boolean => address === '0.0.0.0' || address === '::';

/** Where a program on this machine reaches a socket that is bound to `address`. */
export const reachedAt = (address: string): string => (isWildcard(address) ? '127.0.0.1' : address);
