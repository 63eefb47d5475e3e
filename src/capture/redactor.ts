import { isConnectionless, readConnectionless, writeConnect, writeConnectionless } from '../q3proto';
import { BoundedMap } from '../common';
import { ConnectionTable } from './connection-table';
import { flowKey, type Datagram } from './datagram';
import { PacketRedactor } from './passwords';
import { RedactedChannel } from './redacted-channel';

const MAX_FLOWS = 4096;

/** Takes the passwords out of a stream of datagrams that starts before any handshake. The result still decodes. */
export class Redactor {
  private readonly table = new ConnectionTable(({ keys }) => new RedactedChannel(keys));
  private readonly packets = new PacketRedactor();
  /** Flows on which a client has spoken to a server. All others are the mesh's, which carries no password. */
  private readonly gameFlows = new BoundedMap<string, true>(MAX_FLOWS);

  /** The payloads to keep in place of this one: none if it is unreadable, several if it ends a fragmented message. */
  redact(datagram: Datagram): Buffer[] {
    const { from, to, payload } = datagram;
    if (isConnectionless(payload)) return this.redactConnectionless(datagram);
    const flow = this.table.seeSequenced(datagram);
    if (!flow) return this.gameFlows.has(flowKey(from, to)) ? [] : [payload];
    const channel = flow.entry.connection;
    return flow.direction === 'to-server' ? channel.toServer(payload) : channel.toClient(payload);
  }

  private redactConnectionless(datagram: Datagram): Buffer[] {
    const { from, to, payload } = datagram;
    const packet = readConnectionless(payload);
    this.table.seeConnectionless(datagram, packet);
    this.gameFlows.set(flowKey(from, to), true).set(flowKey(to, from), true);

    const redacted = this.packets.redact(packet);
    if (!redacted) return [];
    if (redacted === packet) return [payload];
    const { command, args, body } = redacted;
    return [
      command === 'connect' ? writeConnect(args[0]) : writeConnectionless(`${[command, ...args].join(' ')}\n${body}`),
    ];
  }
}
