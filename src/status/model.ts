import type { PeerStatus } from '../mesh';
import { printable } from '../q3proto';
import type { MeshVitals, Sidecar } from '../relay';
import { DelayLine } from './delay-line';
import { estimateLag } from './estimate';
import { readName } from './name';
import { DelayedTotals } from './totals';
import type { Peer, Status } from './types';

export const SAMPLE_MS = 1000;
/** Whatever follows who sees whom is this old before anyone is told. */
export const DELAY_MS = 30_000;
/** Readings this far apart are as unlike each other whether the link was timed once a second or ten times. */
const ROUND_TRIP_STEP_MS = 10_000;

const whole = (ms: number | undefined): number | null => (ms === undefined ? null : Math.round(ms));

/**
 * All that a player may be told while a match runs. Page, JSON, metrics and terminal show this and nothing else, so the
 * "no radar" rules are kept here. It reads no clock: call `sample` every `SAMPLE_MS`.
 */
export class StatusModel {
  private readonly totals = new DelayedTotals(DELAY_MS);
  private readonly links = new Map<number, { readonly firstMs: number; readonly line: DelayLine<number> }>();

  constructor(private readonly serverAddress: string) {}

  sample(sidecar: Sidecar | undefined, now: number): Status {
    const vitals = sidecar?.vitals(now);
    const mesh = vitals?.mesh;
    const connected = sidecar?.connected ?? false;
    const peers = this.peersOf(mesh, now);
    const others = [...(mesh?.names ?? [])].filter(([slot]) => !peers.some((peer) => peer.slot === slot));
    return {
      connected,
      server: {
        address: this.serverAddress,
        name: vitals?.hostname ? readName(vitals.hostname) : null,
        map: vitals?.map ? printable(vitals.map) : null,
        pingMs: whole(vitals?.pingMs),
        snapshotIntervalMs: whole(vitals?.snapshotIntervalMs),
      },
      noMesh: connected && !mesh ? 'q3mesh only relays this match' : (mesh?.objection ?? null),
      peers,
      others: others.map(([, name]) => readName(name)),
      lag: vitals ? estimateLag(vitals, peers) : null,
      delayed: this.totals.pass(sidecar?.counters, now),
    };
  }

  private peersOf(mesh: MeshVitals | undefined, now: number): Peer[] {
    const peers = mesh?.peers ?? [];
    const timed = new Set(peers.filter(({ roundTripMs }) => roundTripMs !== undefined).map(({ slot }) => slot));
    for (const slot of this.links.keys()) if (!timed.has(slot)) this.links.delete(slot);
    return peers.map((peer) => ({
      slot: peer.slot,
      name: readName(mesh?.names.get(peer.slot) ?? ''),
      meshed: peer.meshed,
      reason: peer.reason ?? null,
      roundTripMs: whole(this.roundTripOf(peer, now)),
    }));
  }

  /** A link is busier and is timed more often while its peer is in sight. So all but its first reading are late too. */
  private roundTripOf({ slot, roundTripMs }: PeerStatus, now: number): number | undefined {
    if (roundTripMs === undefined) return undefined;
    const link = this.links.get(slot) ?? { firstMs: roundTripMs, line: new DelayLine(DELAY_MS, ROUND_TRIP_STEP_MS) };
    this.links.set(slot, link);
    return link.line.pass(roundTripMs, now)?.value ?? link.firstMs;
  }
}
