import type { Endpoint } from '../common';
import { scopeOf } from '../mesh';
import { outgoingIPv6 } from './own-addresses';
import type { HostResources } from './resources';
import { addressTowards, anyLocal } from './udp';

/** A peer that has gone quiet raises the question several times a second. */
const LOOK_AROUND_AFTER_MS = 1000;

/** This machine's way to one server, and so the addresses at which that server's players can reach us. */
export class Approach {
  private nextLook: NodeJS.Timeout | undefined;

  private constructor(
    readonly server: Endpoint,
    private readonly host: HostResources,
    /** Ours on the way to the server. */
    public localAddress: string,
    private sourceIPv6: string | undefined,
  ) {}

  static async find(server: Endpoint, host: HostResources): Promise<Approach> {
    const localAddress = (await addressTowards(server)) ?? anyLocal(server).address;
    return new Approach(server, host, localAddress, await outgoingIPv6());
  }

  /** The token takes the first of each kind. */
  get meshAddresses(): Endpoint[] {
    const { host, localAddress, sourceIPv6 } = this;
    if (host.settings.advertise) return [host.settings.advertise];
    const own = host.peers?.addresses(sourceIPv6 ? [localAddress, sourceIPv6] : [localAddress]) ?? [];
    // Nobody else would call a loopback address, and tokens share the server's configstrings.
    const local = scopeOf(this.server.address) === 'loopback';
    const useful = own.filter(({ address }) => local || scopeOf(address) !== 'loopback');
    const publicAddress = host.publicAddress();
    return publicAddress ? [publicAddress, ...useful] : useful;
  }

  /** The machine may have moved to another network, or from one interface to another. */
  suspectNewNetwork(): void {
    this.nextLook ??= setTimeout(() => void this.lookAround(), LOOK_AROUND_AFTER_MS).unref();
  }

  private async lookAround(): Promise<void> {
    const [local, sourceIPv6] = await Promise.all([addressTowards(this.server), outgoingIPv6()]);
    this.nextLook = undefined;
    if (!local || (local === this.localAddress && sourceIPv6 === this.sourceIPv6)) return;
    this.localAddress = local;
    this.sourceIPv6 = sourceIPv6;
    this.host.announceAddresses();
  }
}
