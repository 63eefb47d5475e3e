import { isIPv4 } from 'node:net';
import { type Endpoint, sameEndpoint } from '../../common';
import { Budget, scopeOf } from '../../mesh';
import { addressTowards } from '../udp';
import type { Home, Lease, Lender } from './lender';
import { PcpLender, PmpLender } from './pcp';
import { routerOf } from './router';

const RENEW_MS = { least: 2000, most: 300_000, afterLoss: 60_000 };
/** A peer that has gone quiet raises the question several times a second. */
const RECHECK = { pauseMs: 2000, rate: { burst: 6, perSecond: 1 / 30 } };
/** Only its route is looked up. */
const SOMEWHERE_IN_IPV4 = { address: '192.0.2.1', port: 9 };

/** `not-needed`: no router translates our address. `second-router`: ours maps the port, but is itself behind another. */
export type NoMapping = 'not-needed' | 'no-router' | 'silent' | 'refused' | 'second-router';

export const NO_MAPPING: Record<NoMapping, string> = {
  'not-needed': 'This machine has no private IPv4 address, so there is no port to ask a router for.',
  'no-router': 'Cannot tell which router leads to the internet, so none is asked for a port.',
  silent: 'Your router does not answer PCP, NAT-PMP or UPnP, so it opens no port for peers.',
  refused: 'Your router refuses to open a port for peers.',
  'second-router': "Your router is behind another, such as your provider's, so a port in it would be of no use.",
};

/** Borrows a port from the router for one of our sockets, and keeps it until `close`. */
export class PortMap {
  private held: { readonly home: Home; readonly lender: Lender } | undefined;
  private told: Lease | NoMapping | undefined;
  private asking: Promise<void> | undefined;
  private askedAt = -Infinity;
  private everMapped = false;
  private renewal: NodeJS.Timeout | undefined;
  private readonly rechecks = new Budget(RECHECK.rate);
  private readonly closed = new AbortController();

  /** `observer` gets the first outcome, and each change. */
  constructor(
    private readonly socket: Endpoint,
    private readonly gameServer: Endpoint,
    private readonly observer: (outcome: Lease | NoMapping) => void,
  ) {
    this.ask();
  }

  /** A router that restarts forgets the port, and may come back at another address. */
  recheck(): void {
    const now = performance.now();
    if (this.everMapped && now >= this.askedAt + RECHECK.pauseMs && this.rechecks.spend(now)) this.ask();
  }

  /** Resolves when the router has the port back, or has had its time to answer. */
  async close(): Promise<void> {
    this.closed.abort();
    clearTimeout(this.renewal);
    await this.asking;
    await this.giveBack();
  }

  private ask(): void {
    if (this.asking || this.closed.signal.aborted) return;
    clearTimeout(this.renewal);
    this.askedAt = performance.now();
    this.asking = this.borrow()
      // The network has gone from under the socket.
      .catch(() => 'no-router' as const)
      .then((outcome) => {
        this.asking = undefined;
        if (!this.closed.signal.aborted) this.note(outcome);
      });
  }

  private note(outcome: Lease | NoMapping): void {
    const { told } = this;
    const mapped = typeof outcome !== 'string';
    this.everMapped ||= mapped;
    const waitMs = mapped
      ? Math.min(Math.max(500 * outcome.seconds, RENEW_MS.least), RENEW_MS.most)
      : RENEW_MS.afterLoss;
    // Without a network nobody has been asked yet.
    if (this.everMapped || outcome === 'no-router') this.renewal = setTimeout(() => this.ask(), waitMs);
    this.told = outcome;
    const same = mapped && typeof told === 'object' ? sameEndpoint(outcome.outside, told.outside) : outcome === told;
    if (!same) this.observer(outcome);
  }

  private async borrow(): Promise<Lease | NoMapping> {
    const home = await this.findHome();
    if (typeof home === 'string') return home;
    let failure: NoMapping = 'silent';
    for await (const lender of this.lenders(home)) {
      const lease = await lender.borrow();
      if (lease === 'refused') failure = lease;
      if (typeof lease !== 'object') continue;
      this.held = { home, lender };
      if (isIPv4(lease.outside.address) && scopeOf(lease.outside.address) === 'public') return lease;
      await this.giveBack();
      return 'second-router';
    }
    return failure;
  }

  /** The one that we hold the port from comes first. UPnP is the slowest, and its library is loaded only if needed. */
  private async *lenders(home: Home): AsyncGenerator<Lender> {
    const { held } = this;
    const { signal } = this.closed;
    if (held?.home.router === home.router && sameEndpoint(held.home.inside, home.inside)) yield held.lender;
    if (!signal.aborted) yield new PcpLender(home);
    if (!signal.aborted) yield new PmpLender(home);
    if (!signal.aborted) yield new (await import('./upnp.js')).UpnpLender(home, signal);
  }

  private async findHome(): Promise<Home | NoMapping> {
    const { socket, gameServer } = this;
    const towards = isIPv4(gameServer.address) ? gameServer : SOMEWHERE_IN_IPV4;
    const address = socket.address === '0.0.0.0' ? await addressTowards(towards) : socket.address;
    if (address === undefined && isIPv4(gameServer.address)) return 'no-router';
    if (address === undefined || scopeOf(address) !== 'private') return 'not-needed';
    const router = await routerOf(address);
    return router === undefined ? 'no-router' : { router, inside: { address, port: socket.port } };
  }

  private async giveBack(): Promise<void> {
    const { held } = this;
    this.held = undefined;
    // The lease runs out by itself.
    await held?.lender.giveBack().catch(() => {});
  }
}
