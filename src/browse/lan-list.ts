import { networkInterfaces } from 'node:os';
import type { Endpoint } from '../common';
import { Udp } from '../host';
import { scopeOf } from '../mesh';
import { infoGet, isConnectionless, readConnectionless, writeConnectionless } from '../q3proto';
import type { Aliases } from './aliases';
import { QuerySockets } from './query-sockets';

/** The game calls these. It takes the first free one for itself, as a server on this machine does. */
const LAN_PORTS = [27960, 27961, 27962, 27963];
const BROADCAST = '255.255.255.255';
/** The game calls twice at once. */
const CALM_MS = 500;
const ANSWER_WITHIN_MS = 2000;
/** As many as the game's list holds. */
const MAX_SERVERS = 128;
const TAG = 'q3mesh-lan';

const isOwnAddress = (address: string): boolean =>
  scopeOf(address) === 'loopback' ||
  Object.values(networkInterfaces()).some((entries) => entries?.some((it) => it.address === address));

/** Hears the game look for servers on the LAN, looks too, and offers it an alias for each. */
export class LanList {
  private readonly queries = new QuerySockets((datagram, from) => void this.offer(datagram, from));
  private search: { readonly game: Endpoint; readonly at: number; offers: number } | undefined;

  private constructor(
    private readonly socket: Udp,
    private readonly aliases: Aliases,
  ) {
    socket.onDatagram = (datagram, from) => this.hear(datagram, from);
  }

  /** Undefined if other programs hold the ports. Only a socket on all addresses hears a broadcast. */
  static async open(aliases: Aliases): Promise<LanList | undefined> {
    for (const port of LAN_PORTS.slice(2).reverse()) {
      const socket = await new Udp({ address: '0.0.0.0', port }).bind("for the game's LAN list").catch(() => undefined);
      if (socket) return new LanList(socket, aliases);
    }
    return undefined;
  }

  close(): void {
    this.socket.close();
    this.queries.close();
  }

  private hear(datagram: Buffer, from: Endpoint): void {
    const now = performance.now();
    if (now - (this.search?.at ?? -Infinity) < CALM_MS || !isConnectionless(datagram)) return;
    const { command, args } = readConnectionless(datagram);
    if (command !== 'getinfo' || args[0] === TAG || !isOwnAddress(from.address)) return;
    this.search = { game: { address: '127.0.0.1', port: from.port }, at: now, offers: 0 };
    for (const port of LAN_PORTS)
      this.queries.send(writeConnectionless(`getinfo ${TAG}`), { address: BROADCAST, port });
  }

  private async offer(datagram: Buffer, from: Endpoint): Promise<void> {
    const { search } = this;
    if (!search || performance.now() - search.at > ANSWER_WITHIN_MS || !isConnectionless(datagram)) return;
    const { command, body } = readConnectionless(datagram);
    if (command !== 'inforesponse' || infoGet(body, 'challenge') !== TAG || ++search.offers > MAX_SERVERS) return;
    (await this.aliases.of(from))?.offerOnLan(body, search.game);
  }
}
