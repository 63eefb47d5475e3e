import { type Endpoint, formatEndpoint } from '../common';
import { type Host, Udp } from '../host';
import { isConnectionless } from '../q3proto';
import { Alias, type AliasOwner } from './alias';
import { type AliasTable, MAX_REMEMBERED } from './alias-table';
import { QuerySockets } from './query-sockets';

/** Of servers that are listed and have not answered. With those that are remembered it stays below 4096 descriptors. */
export const MAX_UNPROVEN = MAX_REMEMBERED;
/** Ports that other programs hold. After so many in a row it is we who have run out of something. */
const MAX_TAKEN_PORTS = 64;
const UPKEEP_MS = 1000;
/** A list of servers opens its aliases in a burst, and the file is read once for it. */
const TABLE_FRESH_MS = 250;

/** The open aliases. One is remembered once its server has answered, since only then can it become a favourite. */
export class Aliases implements AliasOwner {
  readonly queries = new QuerySockets((datagram, from) => {
    if (isConnectionless(datagram)) this.byServer.get(formatEndpoint(from))?.fromServer(datagram);
  });
  private readonly byServer = new Map<string, Alias>();
  /** The oldest first. */
  private readonly unproven = new Set<Alias>();
  private readonly upkeep = setInterval(() => this.keepUp(), UPKEEP_MS).unref();
  /** One opens at a time, so that no server gets two. */
  private queue: Promise<Alias | undefined> = Promise.resolve(undefined);
  /** It keeps its gateway, so that the status can tell how the match ended. */
  private lastJoined: Alias | undefined;
  private unsaved = false;
  private caughtUpAt = -Infinity;
  private closed = false;

  constructor(
    readonly host: Host,
    private readonly table: AliasTable,
    /** An IPv4 address of ours. */
    private readonly address: string,
    private readonly warn: (message: string) => void,
  ) {}

  /** So that favourites and `/reconnect` work before any list has been asked for. */
  async openRemembered(): Promise<void> {
    for (const { server, port } of this.table.all) await this.open(server, port);
  }

  isOurs({ address, port }: Endpoint): boolean {
    return address === this.address && [...this.byServer.values()].some((alias) => alias.address.port === port);
  }

  /** Undefined if no port can be opened. */
  of(server: Endpoint): Promise<Alias | undefined> {
    return (this.queue = this.queue.then(() => this.find(server)));
  }

  noteUse(alias: Alias, use: 'pinged' | 'joined'): void {
    const { server, address } = alias;
    this.unproven.delete(alias);
    const forgotten = this.table.remember({ server, port: address.port, joined: use === 'joined' });
    if (forgotten) this.remove(this.byServer.get(formatEndpoint(forgotten.server)));
    this.unsaved = true;
    if (use === 'pinged' || alias === this.lastJoined) return;
    this.lastJoined = alias;
    this.keepUp();
  }

  close(): void {
    this.closed = true;
    clearInterval(this.upkeep);
    this.save();
    this.queries.close();
    for (const alias of this.byServer.values()) alias.close();
  }

  private async find(server: Endpoint): Promise<Alias | undefined> {
    if (!this.byServer.has(formatEndpoint(server))) this.catchUp();
    const remembered = this.table.get(server);
    let alias = this.byServer.get(formatEndpoint(server)) ?? (remembered && (await this.open(server, remembered.port)));
    if (alias) {
      if (this.unproven.delete(alias)) this.unproven.add(alias);
      return alias;
    }
    if (this.unproven.size >= MAX_UNPROVEN) this.remove(this.unproven.values().next().value);
    for (let tries = 0; !alias && tries < MAX_TAKEN_PORTS; tries++)
      alias = await this.open(server, this.table.nextPort());
    if (alias) this.unproven.add(alias);
    return alias;
  }

  /** Another q3mesh may have given a port to a server, and ended. */
  private catchUp(): void {
    if (performance.now() < this.caughtUpAt + TABLE_FRESH_MS) return;
    this.caughtUpAt = performance.now();
    try {
      this.table.catchUp();
    } catch (error) {
      this.warn((error as Error).message);
    }
  }

  private async open(server: Endpoint, port: number): Promise<Alias | undefined> {
    const socket = await new Udp({ address: this.address, port }).bind('for a server').catch(() => undefined);
    if (!socket || this.closed) return void socket?.close();
    const alias = new Alias(server, socket, this);
    this.byServer.set(formatEndpoint(server), alias);
    return alias;
  }

  private remove(alias: Alias | undefined): void {
    if (!alias || alias.inUse) return;
    alias.close();
    this.unproven.delete(alias);
    this.byServer.delete(formatEndpoint(alias.server));
  }

  private keepUp(): void {
    for (const alias of this.byServer.values()) if (alias !== this.lastJoined) alias.rest();
    this.save();
  }

  private save(): void {
    if (!this.unsaved) return;
    this.unsaved = false;
    try {
      this.table.save();
    } catch (error) {
      this.warn(`${(error as Error).message} Favourites that you save now may not work after a restart.`);
    }
  }
}
