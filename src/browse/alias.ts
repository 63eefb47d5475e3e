import { BoundedMap, type Endpoint, formatEndpoint } from '../common';
import type { Gateway, Host, Udp } from '../host';
import { infoGet, infoSet, isConnectionless, readConnectionless, writeConnectionless } from '../q3proto';
import type { QuerySockets } from './query-sockets';

const ANSWERS: Partial<Record<string, string>> = { getinfo: 'inforesponse', getstatus: 'statusresponse' };
const ANSWER_WITHIN_MS = 5000;
/** To ioquake3 a ping of 0 means that there is no answer yet. */
const LEAST_PING_MS = 2;
const MAX_ASKERS = 8;
/** The game's LAN list has the server itself too. */
const LAN_MARK = 'q3mesh ';

export interface AliasOwner {
  readonly host: Host;
  readonly queries: QuerySockets;
  /** The server has answered a ping, or the game has turned to it. */
  noteUse(alias: Alias, use: 'pinged' | 'joined'): void;
}

/** A port of ours that stands for one server. Pings pass through it. All that is heavy begins with a connection. */
export class Alias {
  private gateway: Gateway | undefined;
  private opening = false;
  private closed = false;
  private markedUntil = -Infinity;
  private readonly askers = new BoundedMap<
    string,
    { readonly from: Endpoint; readonly awaits: string; readonly at: number }
  >(MAX_ASKERS);

  constructor(
    readonly server: Endpoint,
    private readonly socket: Udp,
    private readonly owner: AliasOwner,
  ) {
    socket.onDatagram = (datagram, from) => this.fromGame(datagram, from);
  }

  get address(): Endpoint {
    return this.socket.bound;
  }

  get inUse(): boolean {
    return this.opening || (this.gateway?.inUse ?? false);
  }

  fromServer(datagram: Buffer): void {
    const { command, body } = readConnectionless(datagram);
    const now = performance.now();
    for (const [key, { from, awaits, at }] of this.askers) {
      if (awaits !== command) continue;
      this.askers.delete(key);
      if (now - at > ANSWER_WITHIN_MS) continue;
      const answer = command === ANSWERS.getinfo && now < this.markedUntil ? marked(body) : datagram;
      if (now - at >= LEAST_PING_MS) this.socket.send(answer, from);
      else setTimeout(() => this.socket.send(answer, from), LEAST_PING_MS);
      this.owner.noteUse(this, 'pinged');
    }
  }

  /** A game that is looking at its LAN list adds whoever sends it a server's info. */
  offerOnLan(info: string, game: Endpoint): void {
    this.markedUntil = performance.now() + ANSWER_WITHIN_MS;
    this.socket.send(marked(info), game);
  }

  /** Frees all but the port, unless a game is using it. */
  rest(): void {
    if (!this.gateway || this.inUse) return;
    this.owner.host.release(this.gateway);
    this.gateway = undefined;
  }

  close(): void {
    this.closed = true;
    if (this.gateway) this.owner.host.release(this.gateway);
    this.socket.close();
  }

  private fromGame(datagram: Buffer, from: Endpoint): void {
    const command = isConnectionless(datagram) ? readConnectionless(datagram).command : undefined;
    const awaits = command && ANSWERS[command];
    if (awaits) {
      this.askers.set(`${awaits} ${formatEndpoint(from)}`, { from, awaits, at: performance.now() });
      return this.owner.queries.send(datagram, this.server);
    }
    if (this.gateway) this.gateway.fromGame(datagram, from);
    else if (!this.opening) void this.open(datagram, from);
    if (command === 'getchallenge') this.owner.noteUse(this, 'joined');
  }

  private async open(datagram: Buffer, from: Endpoint): Promise<void> {
    this.opening = true;
    this.gateway = await this.owner.host.serveOn(this.server, this.socket).finally(() => (this.opening = false));
    if (this.closed) this.close();
    else this.gateway.fromGame(datagram, from);
  }
}

const marked = (info: string): Buffer =>
  writeConnectionless(`infoResponse\n${infoSet(info, 'hostname', LAN_MARK + infoGet(info, 'hostname'))}`);
