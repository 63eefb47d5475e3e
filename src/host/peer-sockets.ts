import type { Endpoint } from '../common';
import { reachableAt } from './own-addresses';
import { Udp } from './udp';

const sameFamily = (a: Endpoint, b: Endpoint): boolean => a.address.includes(':') === b.address.includes(':');

/** Where peers reach us. Each family has a socket of its own, as a dual-stack one cannot set the TTL of IPv4. */
export class PeerSockets {
  onDatagram: Udp['onDatagram'] = () => {};
  onError: Udp['onError'] = () => {};

  private constructor(private readonly sockets: readonly Udp[]) {
    for (const socket of sockets) {
      socket.onDatagram = (datagram, from) => this.onDatagram(datagram, from);
      socket.onError = (code) => this.onError(code);
    }
  }

  /** `::` stands for every address of both families. */
  static async open({ address, port }: Endpoint): Promise<PeerSockets> {
    const sockets: Udp[] = [];
    try {
      for (const one of address === '::' ? ['0.0.0.0', '::'] : [address]) {
        sockets.push(await new Udp({ address: one, port }, { ipv6Only: one === '::' }).bind('for peers'));
      }
    } catch (error) {
      for (const socket of sockets) socket.close();
      throw error;
    }
    return new PeerSockets(sockets);
  }

  addresses(preferred: readonly string[]): Endpoint[] {
    return this.sockets.flatMap(({ at, port }) =>
      reachableAt({ address: at.address, port }, preferred).filter((own) => sameFamily(own, at)),
    );
  }

  portTowards(peer: Endpoint): number {
    return (this.towards(peer) ?? this.sockets[0]).port;
  }

  send(datagram: Buffer, to: Endpoint, hops?: number): void {
    this.towards(to)?.send(datagram, to, hops);
  }

  close(): void {
    for (const socket of this.sockets) socket.close();
  }

  private towards(peer: Endpoint): Udp | undefined {
    return this.sockets.find(({ at }) => sameFamily(at, peer));
  }
}
