import type { Endpoint } from '../common';
import { anyLocal, Udp } from '../host';

/** One socket of each family, from which any number of servers are asked. Each is opened when it is first needed. */
export class QuerySockets {
  private readonly byFamily = new Map<string, Udp>();
  private closed = false;

  constructor(private readonly onDatagram: (datagram: Buffer, from: Endpoint) => void) {}

  send(datagram: Buffer, to: Endpoint): void {
    if (this.closed) return;
    const at = anyLocal(to);
    let socket = this.byFamily.get(at.address);
    if (!socket) {
      this.byFamily.set(at.address, (socket = new Udp(at, { broadcast: true })));
      socket.onDatagram = this.onDatagram;
      // Without IPv6, say, those servers do not answer.
      socket.bind('to ask servers').catch(() => {});
    }
    socket.send(datagram, to);
  }

  close(): void {
    this.closed = true;
    for (const socket of this.byFamily.values()) socket.close();
  }
}
