import { type Endpoint, sameEndpoint } from '../common';
import { type Scope, scopeOf } from '../mesh';
import { atoi, isConnectionless, readConnectionless } from '../q3proto';
import { isWildcard } from './address';

/** A server may lead us outwards, never closer to the player than the address that the player gave. */
const MAY_LEAD_TO: Record<Scope, readonly Scope[]> = {
  public: ['public'],
  private: ['public', 'private'],
  // Of these, a player can reach a link-local or a broadcast address.
  forbidden: ['public', 'private', 'forbidden'],
  loopback: ['public', 'private', 'forbidden', 'loopback'],
};

export function mayFollow(named: Endpoint, other: Endpoint): boolean {
  const scope = isWildcard(named.address) ? 'loopback' : scopeOf(named.address);
  return other.port > 0 && MAY_LEAD_TO[scope].includes(scopeOf(other.address));
}

/**
 * Where one game's server is. A server with several addresses may answer from another than the one that was asked, and
 * a proxy may hand a player on. The game goes where the answer to its `getchallenge` comes from, and so do we.
 */
export class ServerAddress {
  current: Endpoint;
  /** The game's own challenge, until it is answered. An old game sends none. */
  private awaited: { readonly echo: number | undefined } | undefined;

  constructor(private readonly named: Endpoint) {
    this.current = named;
  }

  destinationOf(datagram: Buffer): Endpoint {
    if (!isConnectionless(datagram)) return this.current;
    const { command, args } = readConnectionless(datagram);
    if (command !== 'getchallenge') return this.current;
    this.awaited = { echo: args.length > 0 ? atoi(args[0]) : undefined };
    return this.named;
  }

  /** Who sent this? `moved` is the server, at what is now its current address. */
  identify(datagram: Buffer, from: Endpoint): 'server' | 'moved' | 'out-of-bounds' | 'stranger' {
    const known = sameEndpoint(from, this.current);
    const packet = this.awaited && isConnectionless(datagram) ? readConnectionless(datagram) : undefined;
    if (!packet) return known ? 'server' : 'stranger';

    const named = sameEndpoint(from, this.named);
    const echo = packet.args.length > 1 ? atoi(packet.args[1]) : undefined;
    const echoes = echo !== undefined && echo === this.awaited?.echo;
    if (packet.command !== 'challengeresponse' || !(echoes || named)) return known || named ? 'server' : 'stranger';
    if (!named && !mayFollow(this.named, from)) return 'out-of-bounds';
    // With a wrong echo it answers an earlier attempt, and the game may go on waiting.
    if (echoes || echo === undefined) this.awaited = undefined;
    this.current = from;
    return known ? 'server' : 'moved';
  }
}
