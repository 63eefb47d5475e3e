import { isIPv4 } from 'node:net';
import { Aliases, AliasTable, LanList, listServers, OwnMaster, type ServerList, Travel } from '../browse';
import { BoundedMap, type Endpoint } from '../common';
import { type Host, parseAddress, resolve, Udp } from '../host';
import { reachedAt } from '../host/address';
import type { SettingsFile } from '../settings';
import type { Log } from './log';
import type { SessionOptions } from './session-flags';

const LIST_FRESH_MS = 10_000;

/** All that lets one session reach more servers than the one that it was started with. */
export class Browsing {
  readonly travel: Travel;
  private readonly aliases: Aliases;
  private master: OwnMaster | undefined;
  private lan: LanList | undefined;
  private listing: { readonly list: Promise<ServerList>; staleAt: number } | undefined;
  /** A master that is down is so at each refresh. */
  private readonly warned = new BoundedMap<string, true>(64);

  constructor(
    host: Host,
    private readonly options: SessionOptions,
    settings: SettingsFile,
    private readonly log: Log,
  ) {
    const { address } = options.listen;
    const own = isIPv4(address) ? reachedAt(address) : '127.0.0.1';
    this.aliases = new Aliases(host, this.openTable(settings), own, this.warn);
    this.travel = new Travel(host, this.aliases, (message) => log('info', message, { code: 'move' }));
  }

  /** Becomes the game's master server, and gives its address. Rejects with the cause if that port cannot be opened. */
  async serveLists(): Promise<Endpoint> {
    const { listen, masters } = this.options;
    const socket = await new Udp(listen).bind('for the game');
    this.master = new OwnMaster(socket, masters, this.aliases, this.warn);
    await this.aliases.openRemembered();
    this.lan = await LanList.open(this.aliases);
    if (!this.lan)
      this.warn("Other programs hold the ports 27962 and 27963, so the game's LAN list leads past q3mesh.");
    return { address: reachedAt(listen.address), port: socket.port };
  }

  /** For the page. */
  listServers(): Promise<ServerList> {
    if (!this.listing || performance.now() > this.listing.staleAt) {
      const listing = { list: listServers(this.options.masters, this.options.view), staleAt: Infinity };
      void listing.list.finally(() => (listing.staleAt = performance.now() + LIST_FRESH_MS));
      this.listing = listing;
    }
    return this.listing.list;
  }

  /** One of the servers that the page was given. Resolves with what the player should know. */
  async join(address: unknown): Promise<string> {
    const listed = (await this.listing?.list)?.servers.find((server) => server.address === address);
    if (!listed) throw new Error('That server is not in the list. Ask the masters again.');
    return this.travel.byChoice(await resolve(parseAddress(listed.address)));
  }

  close(): void {
    this.master?.close();
    this.lan?.close();
    this.aliases.close();
  }

  private openTable({ aliases }: SettingsFile): AliasTable {
    try {
      return new AliasTable(aliases);
    } catch (error) {
      this.warn(
        `${(error as Error).message} It is left as it is, and favourites that lead through q3mesh do not work.`,
      );
      return new AliasTable(undefined);
    }
  }

  private readonly warn = (message: string): void => {
    if (!this.warned.has(message)) this.log('warn', message, { code: 'browser' });
    this.warned.set(message, true);
  };
}
