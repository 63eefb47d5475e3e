import type { Endpoint } from '../common';
import { isViaRelay, viaRelay } from './address';
import type { Frames } from './frames';
import { Link, type LinkUser } from './link';
import type { Identity } from './packets';
import type { Station } from './station';
import type { DropReason, Route } from './types';

/**
 * While there is a spare link, the one in use is asked this often. The pace never depends on who is in sight, and it
 * slows in a crowd, so that all links together cost about 50 packets a second.
 */
const PULSE_MS = { least: 250, perPeer: 35 };
/** The links through the relay that only stand by send about this many keep-alives a second, all together. */
const SPARE_KEEP_ALIVES = 16;
/** A pulse that is this overdue is repeated, so that giving up takes five losses in a row. */
const REPEAT_MS = 60;
const GIVE_UP_MS = 300;
/** Neither link answers, so the trouble is on the way that they share. */
const REPEAT_IN_OUTAGE_MS = 250;
/** By how much shorter a route's round trip must be to take over. A tie goes to the one that spares the relay. */
const LEAD_MS: Record<Route, number> = { direct: -2, relay: 10 };
/** For how long it must keep that lead. */
const TRIAL_MS = { usual: 1000, afterFailure: 5000 };

/**
 * The links to one peer: a direct one, and one through the relay. Each has its own keys and keeps itself alive, so the
 * spare can take over with the next pose. Each end chooses for what it sends, and listens on both.
 */
export class Routes {
  readonly direct: Link;
  private relayed: Link | undefined;
  private inUse: Link;
  private failed: Link | undefined;
  /** The first pulse that is still unanswered. */
  private pulse: { readonly since: number; repeatAt: number } | undefined;
  /** Since when the spare has been the faster. */
  private leadSince: number | undefined;
  private pulseAt = Infinity;

  constructor(
    private readonly station: Station,
    readonly peer: Identity,
    private readonly user: LinkUser,
    now: number,
  ) {
    this.inUse = this.direct = this.newLink('direct', now);
  }

  get isUp(): boolean {
    return this.inUse.isUp;
  }

  get route(): Route {
    return this.inUse.route;
  }

  get roundTripMs(): number | undefined {
    return this.inUse.leastRoundTripMs;
  }

  get peerMapId(): Buffer {
    return this.inUse.peerMapId;
  }

  get saidGoodbye(): boolean {
    return !this.isUp && (this.direct.saidGoodbye || this.relayed?.saidGoodbye === true);
  }

  get hasAddresses(): boolean {
    return this.direct.probes.hasAddresses || this.relayed?.probes.hasAddresses === true;
  }

  get deadline(): number {
    const { direct, relayed } = this;
    return relayed ? Math.min(direct.deadline, relayed.deadline, this.pulseAt) : direct.deadline;
  }

  /** The link that a packet from there belongs to. */
  linkFrom(source: Endpoint, now: number): Link {
    return isViaRelay(source) ? (this.relayed ??= this.newLink('relay', now)) : this.direct;
  }

  setReachedByRelay(reached: boolean, now: number): void {
    const address = viaRelay(this.peer.slot);
    if (reached || this.relayed) this.linkFrom(address, now).probes.setAddresses(reached ? [address] : [], false, now);
  }

  tick(now: number): void {
    this.direct.tick(now);
    if (!this.relayed) return;
    const standsBy = this.inUse === this.direct && this.direct.isUp;
    this.relayed.slowness = standsBy ? Math.max(1, this.station.peerCount / SPARE_KEEP_ALIVES) : 1;
    this.relayed.tick(now);
    this.choose(now);
  }

  receive(packet: Buffer, from: Endpoint, now: number): Frames | DropReason {
    const link = this.linkFrom(from, now);
    const frames = link.receive(packet, from, now);
    if (link.isUp && !this.inUse.isUp) this.inUse = link;
    if (typeof frames !== 'string' && frames.goodbye) {
      this.drop(now);
      this.direct.saidGoodbye = true;
    }
    return frames;
  }

  send(frames: Buffer | undefined, now: number): void {
    this.inUse.send(frames, now);
  }

  measure(now: number): void {
    this.inUse.measure(now);
  }

  announced(now: number): void {
    this.direct.announced(now);
    this.relayed?.announced(now);
  }

  ping(now: number): void {
    this.direct.ping(now);
    this.relayed?.ping(now);
  }

  sayGoodbye(now: number): void {
    this.direct.sayGoodbye(now);
    this.relayed?.sayGoodbye(now);
  }

  drop(now: number): void {
    this.direct.drop(now);
    this.relayed?.drop(now);
  }

  private get spare(): Link | undefined {
    return this.inUse === this.direct ? this.relayed : this.direct;
  }

  private newLink(route: Route, now: number): Link {
    const { user } = this;
    const link: Link = new Link(this.station, this.peer, route, now, {
      piggyback: (at) => (link === this.inUse ? user.piggyback(at) : undefined),
      measured: (ms, sentAt, at) => user.measured(ms, sentAt, at),
    });
    return link;
  }

  private choose(now: number): void {
    const { inUse, spare } = this;
    this.pulseAt = Infinity;
    if (!spare?.isUp) {
      this.pulse = this.leadSince = undefined;
      return;
    }
    if (!inUse.isUp) return this.changeTo(spare, now);

    if (this.pulse && inUse.answeredUpTo >= this.pulse.since) this.pulse = undefined;
    const roundTripMs = inUse.roundTripMs!;
    const overdue = this.pulse !== undefined && now >= this.pulse.since + roundTripMs + GIVE_UP_MS;
    if (overdue && spare.answeredUpTo > this.pulse!.since) {
      this.failed = inUse;
      return this.changeTo(spare, now);
    }

    const leads = spare.roundTripMs! + LEAD_MS[spare.route] < roundTripMs;
    this.leadSince = leads ? (this.leadSince ?? now) : undefined;
    const trialMs = spare === this.failed ? TRIAL_MS.afterFailure : TRIAL_MS.usual;
    if (spare.answeredUpTo >= (this.leadSince ?? Infinity) + trialMs) return this.changeTo(spare, now);

    const pulseMs = Math.max(PULSE_MS.least, PULSE_MS.perPeer * this.station.peerCount);
    if (!this.pulse && now >= inUse.answeredUpTo + pulseMs) {
      this.pulse = { since: now, repeatAt: now + roundTripMs + REPEAT_MS };
      inUse.ping(now);
      if (leads) spare.ping(now);
    } else if (this.pulse && now >= this.pulse.repeatAt) {
      this.pulse.repeatAt = now + (overdue ? REPEAT_IN_OUTAGE_MS : REPEAT_MS);
      this.ping(now);
    }
    this.pulseAt = this.pulse?.repeatAt ?? inUse.answeredUpTo + pulseMs;
  }

  private changeTo(link: Link, now: number): void {
    this.inUse = link;
    this.pulse = this.leadSince = undefined;
    this.choose(now);
  }
}
