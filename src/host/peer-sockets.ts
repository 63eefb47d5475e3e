import type { Endpoint } from '../common';
import { SparePortUsers } from '../mesh';
import { reachableAt } from './own-addresses';
import { Udp } from './udp';

const sameFamily = (a: Endpoint, b: Endpoint): boolean => a.address.includes(':') === b.address.includes(':');

/** Where peers reach us. Each family has a socket of its own, as a dual-stack one cannot set the TTL of IPv4. */
export class PeerSockets {
  onDatagram: Udp['onDatagram'] = () => {};
  onError: Udp['onError'] = () => {};
  private spare: { readonly socket: Udp; readonly users: SparePortUsers } | undefined;
  private closed = false;

  private constructor(private readonly sockets: readonly Udp[]) {
    for (const socket of sockets) this.listenTo(socket);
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

  /** Where the IPv4 socket is bound, if there is one. */
  get ipv4(): Endpoint | undefined {
    const socket = this.sockets.find(({ at }) => !at.address.includes(':'));
    return socket?.bound;
  }

  /** Unless the system chose it. */
  get chosenPort(): number | undefined {
    return this.sockets[0].at.port || undefined;
  }

  /** One more IPv4 port, in place of the last such. Where none is to be had, all stays as it is. */
  async openSparePort(): Promise<void> {
    const socket = this.ipv4 && (await new Udp({ ...this.ipv4, port: 0 }).bind('for peers').catch(() => undefined));
    if (this.closed) socket?.close();
    if (this.closed || !socket) return;
    this.spare?.socket.close();
    this.spare = { socket, users: new SparePortUsers() };
    this.listenTo(socket);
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
    const { spare } = this;
    (spare?.users.sendsFromSpare(to, hops) ? spare.socket : this.towards(to))?.send(datagram, to, hops);
  }

  /** From the port whose public address the token is to show. */
  sendFromNewest(datagram: Buffer, to: Endpoint): void {
    const { spare } = this;
    (spare && sameFamily(spare.socket.at, to) ? spare.socket : this.towards(to))?.send(datagram, to);
  }

  close(): void {
    this.closed = true;
    this.spare?.socket.close();
    for (const socket of this.sockets) socket.close();
  }

  private listenTo(socket: Udp): void {
    socket.onError = (code) => this.onError(code);
    socket.onDatagram = (datagram, from) => {
      this.spare?.users.heard(from, socket === this.spare.socket);
      this.onDatagram(datagram, from);
    };
  }

  private towards(peer: Endpoint): Udp | undefined {
    return this.sockets.find(({ at }) => sameFamily(at, peer));
  }
}
