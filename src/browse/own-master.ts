import { BoundedMap, type Endpoint, sameEndpoint } from '../common';
import type { HostAndPort, Udp } from '../host';
import { scopeOf } from '../mesh';
import { isConnectionless, readConnectionless } from '../q3proto';
import { lineForPlayer } from '../sidecar';
import { type Aliases, MAX_UNPROVEN } from './aliases';
import { type MasterQuery, readQuery, writePages } from './master-protocol';
import { askMasters } from './masters';

/** The game asks once for each cvar that names us, and a player may press "refresh" again and again. */
const FRESH_MS = 5000;
const MAX_QUERIES = 8;
const NO_SERVER = "this address is only the list of servers. Pick one in the game's browser.";

/** The game's master server. It asks the real ones, and answers with aliases. */
export class OwnMaster {
  private readonly recent = new BoundedMap<string, { readonly at: number; readonly pages: Promise<Buffer[]> }>(
    MAX_QUERIES,
  );

  constructor(
    private readonly socket: Udp,
    private readonly masters: readonly HostAndPort[],
    private readonly aliases: Aliases,
    private readonly warn: (message: string) => void,
  ) {
    socket.onDatagram = (datagram, from) => void this.answer(datagram, from);
  }

  close(): void {
    this.socket.close();
  }

  private async answer(datagram: Buffer, from: Endpoint): Promise<void> {
    // A source on the internet may be forged, and a list is far longer than its query.
    if (scopeOf(from.address) === 'public' || !isConnectionless(datagram)) return;
    if (readConnectionless(datagram).command === 'getchallenge')
      return this.socket.send(lineForPlayer(NO_SERVER), from);
    const query = readQuery(datagram);
    if (!query) return;
    const key = JSON.stringify(query);
    const now = performance.now();
    if (now - (this.recent.get(key)?.at ?? -Infinity) > FRESH_MS)
      this.recent.set(key, { at: now, pages: this.list(query) });
    // All at once: the menu stops looking when it has pinged all that it has.
    for (const page of await this.recent.get(key)!.pages) this.socket.send(page, from);
  }

  private async list(query: MasterQuery): Promise<Buffer[]> {
    const { servers, reports } = await askMasters(this.masters, [query], true);
    for (const { trouble } of reports) if (trouble) this.warn(trouble);
    const others = servers.filter((server) => !sameEndpoint(server, this.socket.at) && !this.aliases.isOurs(server));
    const aliases = await Promise.all(others.slice(0, MAX_UNPROVEN).map((server) => this.aliases.of(server)));
    const listed = aliases.flatMap((alias) => alias?.address ?? []);
    if (listed.length < others.length)
      this.warn(`Only ${listed.length} of the ${others.length} servers fit into the game's list.`);
    return writePages(listed);
  }
}
