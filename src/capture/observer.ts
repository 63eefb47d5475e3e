import { isConnectionless, readConnectionless } from '../q3proto';
import { DecodedConnection, type Observation } from './connection';
import { ConnectionTable } from './connection-table';
import { formatEndpoint } from '../common';
import type { Datagram } from './datagram';
import { UnopenedFlows } from './unopened-flows';

/** Follows every Quake connection in a stream of datagrams, on any port, from its handshake on. */
export class Observer {
  private opened = 0;
  private readonly unopened = new UnopenedFlows();
  private readonly table = new ConnectionTable<DecodedConnection>(
    (opening, replaced) => {
      // A client that missed its `connectResponse` asks again, and the server starts the same connection afresh.
      const isRetry = replaced?.userinfo === opening.userinfo && replaced.traffic.toServer.messages === 0;
      if (replaced && !isRetry) replaced.ended = true;
      return new DecodedConnection(isRetry ? replaced.id : this.opened++, opening);
    },
    (connection) => (connection.ended = true),
  );

  /** What the user should know about Quake traffic that could not be followed. */
  get warnings(): string[] {
    const { found } = this.unopened;
    if (found.length === 0) return [];
    const others = found.length > 1 ? ` and for ${found.length - 1} more` : '';
    return [
      `the capture starts in mid-connection between ${found[0].map(formatEndpoint).join(' and ')}${others}, and ` +
        'without the handshake nothing can be decoded; capture both directions, and start before the game connects or type /reconnect',
    ];
  }

  /** Gives nothing for a datagram that completes no message, or that belongs to no open connection. */
  see(datagram: Datagram): Observation | undefined {
    if (datagram.cut) return this.seeCut(datagram);
    if (isConnectionless(datagram.payload)) return this.seeConnectionless(datagram);
    const flow = this.table.seeSequenced(datagram);
    if (!flow) {
      this.unopened.see(datagram);
      return undefined;
    }
    const { connection } = flow.entry;
    return flow.direction === 'to-client' ? connection.seeFromServer(datagram) : connection.seeFromClient(datagram);
  }

  private seeConnectionless(datagram: Datagram): Observation | undefined {
    const packet = readConnectionless(datagram.payload);
    const flow = this.table.seeConnectionless(datagram, packet);
    if (!flow) return undefined;
    const { entry, direction } = flow;
    return { connection: entry.connection, timeMs: datagram.timeMs, kind: 'connectionless', direction, packet };
  }

  private seeCut(datagram: Datagram): undefined {
    if (isConnectionless(datagram.payload) || !this.table.seeSequenced(datagram)) this.unopened.see(datagram);
  }
}
