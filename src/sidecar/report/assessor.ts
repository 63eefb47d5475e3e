import { mean } from '../../common';
import type { PeerStatus, Route } from '../../mesh';
import { Configstring, infoGet, printable } from '../../q3proto';
import type { Context } from '../context';
import { opponentsOf, sidecarSlots } from '../roster';
import type { ServerFacts } from '../server-state';
import type { UserinfoReader } from '../upstream/userinfo';
import { type Aiming, estimateGain, serverLagMs, type ServerPath } from './estimate';
import { FormerPeers } from './former-peers';
import { LateMeasurement } from './late-measurement';
import { whyNoLink } from './link-causes';
import { because, gaining, isOfPeer, isPassing, type Outlook } from './outlook';
import type { PeerReport, Report } from './report';

/** Told tokens take a second each, and are asked for again. */
const TOKEN_WAIT_MS = 10_000;

/** A connection at one moment. */
export interface Vitals {
  readonly connected: boolean;
  /** What stands in the way for every peer. */
  readonly obstacle: Outlook | undefined;
  readonly pingMs: number | undefined;
  readonly snapshotIntervalMs: number | undefined;
  readonly links: readonly PeerStatus[];
  readonly hasHeldRockets: boolean;
}

/** Turns what a connection knows into the one report that everything shows. The rules against a radar are kept here. */
export class Assessor {
  /** By slot. A link is busier, and may be timed more often, while its peer is in sight. */
  private readonly roundTrips = new Map<number, { readonly route: Route | null; readonly late: LateMeasurement }>();
  private readonly tokenAwaitedSince = new Map<number, number>();
  private readonly former = new FormerPeers();
  /** With `--offload` the snapshots that time it come at a rate that follows who is in sight. */
  private latePing: LateMeasurement | undefined;

  constructor(
    private readonly server: ServerFacts,
    private readonly userinfo: UserinfoReader,
    private readonly context: Context,
  ) {}

  assess(vitals: Vitals, now: number): Report {
    const { roster, ownSlot, configstrings } = this.server;
    const { connected, obstacle, snapshotIntervalMs } = vitals;
    const { maxPackets } = this.context.options;
    const pingMs = this.safePing(vitals.pingMs, now);
    const known = pingMs !== undefined && snapshotIntervalMs !== undefined;
    const path = known ? { pingMs, snapshotIntervalMs, maxPackets } : undefined;
    const peers = this.assessPeers(vitals, path, now);
    const serverinfo = configstrings.get(Configstring.SERVERINFO);
    return {
      connected,
      outlook: obstacle ?? outlookAgainst(peers),
      hostname: infoGet(serverinfo, 'sv_hostname'),
      map: infoGet(serverinfo, 'mapname'),
      pingMs,
      snapshotIntervalMs,
      serverLagMs: path && serverLagMs(path),
      peers,
      formerPeers: this.former.update(peers, roster, obstacle, now),
      others: [...roster.colouredNames]
        .filter(([slot]) => slot !== ownSlot && !peers.some((peer) => peer.slot === slot))
        .map(([slot, name]) => ({ slot, name })),
    };
  }

  private safePing(pingMs: number | undefined, now: number): number | undefined {
    if (!this.context.options.offload) return pingMs;
    this.latePing = pingMs === undefined ? undefined : (this.latePing ?? new LateMeasurement(now));
    return this.latePing?.pass(pingMs!, now);
  }

  private assessPeers(
    { links, obstacle, hasHeldRockets }: Vitals,
    path: ServerPath | undefined,
    now: number,
  ): PeerReport[] {
    const { roster, ownSlot, profile } = this.server;
    const bySlot = new Map(links.map((link) => [link.slot, link]));
    for (const slot of this.roundTrips.keys()) if (!bySlot.get(slot)?.meshed) this.roundTrips.delete(slot);
    const opponents = opponentsOf(roster, ownSlot);
    const allPeers = opponents.every((slot) => bySlot.get(slot)?.meshed);
    const aiming: Aiming = {
      profile,
      userinfo: this.userinfo.get,
      view: this.context.options.view,
      allPeers,
      hasHeldRockets,
    };

    const slots = sidecarSlots(roster).filter((slot) => slot !== ownSlot);
    for (const slot of this.tokenAwaitedSince.keys()) {
      if (obstacle || bySlot.has(slot) || !slots.includes(slot)) this.tokenAwaitedSince.delete(slot);
    }
    return slots.map((slot) => {
      const link = bySlot.get(slot);
      const roundTripMs = link && this.roundTripOf(link, now);
      const ownOutlook = (): Outlook => {
        if (link?.reason !== undefined) return whyNoLink(link);
        if (roster.spectators.has(slot)) return because('peer-spectating');
        if (!link) return this.withoutToken(slot, now);
        if (!path || roundTripMs === undefined) return because('measuring');
        return estimateGain(path, aiming, roundTripMs, opponents.includes(slot));
      };
      const name = roster.colouredNames.get(slot)!;
      return {
        slot,
        name,
        meshed: link?.meshed ?? false,
        route: link?.route ?? null,
        roundTripMs,
        outlook: obstacle ?? ownOutlook(),
      };
    });
  }

  private roundTripOf({ slot, meshed, route, roundTripMs }: PeerStatus, now: number): number | undefined {
    if (!meshed || roundTripMs === undefined) return undefined;
    if (this.roundTrips.get(slot)?.route !== route)
      this.roundTrips.set(slot, { route, late: new LateMeasurement(now) });
    return this.roundTrips.get(slot)!.late.pass(roundTripMs, now);
  }

  private withoutToken(slot: number, now: number): Outlook {
    const since = this.tokenAwaitedSince.get(slot) ?? now;
    this.tokenAwaitedSince.set(slot, since);
    return because(now - since < TOKEN_WAIT_MS ? 'linking' : 'no-token');
  }
}

function outlookAgainst(peers: readonly PeerReport[]): Outlook {
  if (peers.length === 0) return because('alone');
  const outlooks = peers.map(({ outlook }) => outlook);
  const gains = outlooks.flatMap(({ gain, gainMs }) => (gain ? [gainMs!] : []));
  if (gains.length > 0) return gaining(Math.round(mean(gains)));

  const telling = peers.find(({ outlook }) => isPassing(outlook));
  if (!telling && outlooks.some(({ cause }) => cause !== outlooks[0].cause))
    return because('several', `${peers.length}`);
  const { outlook, name } = telling ?? peers[0];
  const more = outlooks.filter(({ cause }) => cause === outlook.cause).length - 1;
  const who = printable(name) + (more > 0 ? ` and ${more} more` : '');
  return isOfPeer(outlook) ? { ...outlook, reason: `${who}: ${outlook.reason}` } : outlook;
}
