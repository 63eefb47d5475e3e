import { Limit, printable } from '../q3proto';
import type { Counters, MeshVitals, Sidecar, Vitals } from '../sidecar';
import { LateMeasurement } from './delay-line';
import { estimateLag } from './estimate';
import { readName } from './name';
import { DelayedTotals } from './totals';
import type { Peer, Status } from './types';

export const SAMPLE_MS = 1000;
/** Whatever follows who sees whom is this old before anyone is told. */
const DELAY_MS = 30_000;
/** Readings this far apart are as unlike each other whether they were taken once a second or ten times. */
const STEP_MS = 10_000;

const whole = (ms: number | undefined): number | null => (ms === undefined ? null : Math.round(ms));

/**
 * All that a player may be told while a match runs. Page, JSON, metrics and terminal show this and nothing else, so the
 * "no radar" rules are kept here. It reads no clock: call `sample` every `SAMPLE_MS`.
 */
export class StatusModel {
  private readonly totals = new DelayedTotals(DELAY_MS);
  /** By slot. A link is busier, and may be timed more often, while its peer is in sight. */
  private readonly roundTrips = Array.from({ length: Limit.clients }, () => new LateMeasurement(DELAY_MS, STEP_MS));
  private readonly ping = new LateMeasurement(DELAY_MS, STEP_MS);

  /** `counters` are all that count towards the totals. */
  sample(serverAddress: string, sidecar: Sidecar | undefined, counters: readonly Counters[], now: number): Status {
    const vitals = this.withSafePing(sidecar?.vitals(now), now);
    const mesh = vitals?.mesh;
    const connected = sidecar?.connected ?? false;
    const peers = this.peersOf(mesh, now);
    const others = [...(mesh?.names ?? [])].filter(([slot]) => !peers.some((peer) => peer.slot === slot));
    return {
      connected,
      server: {
        address: serverAddress,
        name: vitals?.hostname ? readName(vitals.hostname) : null,
        map: vitals?.map ? printable(vitals.map) : null,
        pingMs: whole(vitals?.pingMs),
        snapshotIntervalMs: whole(vitals?.snapshotIntervalMs),
      },
      noMesh: connected && !mesh ? 'q3mesh only relays this match' : (mesh?.objection ?? null),
      peers,
      others: others.map(([, name]) => readName(name)),
      lag: vitals ? estimateLag(vitals, peers) : null,
      delayed: this.totals.pass(counters, now),
    };
  }

  private withSafePing(vitals: Vitals | undefined, now: number): Vitals | undefined {
    const pingMs = this.ping.pass(vitals?.pingMs, now);
    return vitals?.offload ? { ...vitals, pingMs } : vitals;
  }

  private peersOf(mesh: MeshVitals | undefined, now: number): Peer[] {
    const peers = mesh?.peers ?? [];
    const live = new Map(peers.map(({ slot, roundTripMs }) => [slot, roundTripMs]));
    const late = this.roundTrips.map((roundTrip, slot) => roundTrip.pass(live.get(slot), now));
    return peers.map(({ slot, meshed, reason, route }) => ({
      slot,
      name: readName(mesh?.names.get(slot) ?? ''),
      meshed,
      reason: reason ?? null,
      route,
      roundTripMs: whole(late[slot]),
    }));
  }
}
