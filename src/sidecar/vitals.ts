import type { PeerStatus } from '../mesh';
import { type ClientMessage, Configstring, infoGet, type ServerMessage, type Snapshot } from '../q3proto';
import type { GainLimit } from './gain/estimate';
import type { PredictorFacts } from './predictor-facts';
import { RoundTrips } from './round-trips';
import { isActive } from './snapshots';

const PING_WINDOW_MS = 1000;

/** A connection as the status reads it. Who is in sight changes only how often a round trip is timed. */
export interface Vitals {
  /** Both as the server sent them, and not safe to print. */
  readonly hostname: string | undefined;
  readonly map: string | undefined;
  readonly pingMs: number | undefined;
  /** The shortest on this map. */
  readonly snapshotIntervalMs: number | undefined;
  readonly maxPackets: number;
  /** Snapshots, which time the ping, come at a rate that follows who is in sight. */
  readonly offload: boolean;
  /** Absent while the connection is a plain relay. */
  readonly mesh: MeshVitals | undefined;
}

export interface MeshVitals {
  /** Why we have no token out. */
  readonly objection: string | undefined;
  /** Of all other players, by slot, with their colour codes. Not safe to print. */
  readonly names: ReadonlyMap<number, string>;
  readonly peers: readonly PeerStatus[];
  /** Absent until the map has loaded. */
  readonly predictor?: PredictorFacts;
  readonly maxGainMs: GainLimit;
}

/** The least of the samples of the last one or two windows. */
class RecentMinimum {
  private previous = Infinity;
  private current = Infinity;
  private window = 0;

  constructor(private readonly windowMs: number) {}

  add(sample: number, now: number): void {
    this.turn(now);
    this.current = Math.min(this.current, sample);
  }

  at(now: number): number | undefined {
    this.turn(now);
    const least = Math.min(this.previous, this.current);
    return least === Infinity ? undefined : least;
  }

  private turn(now: number): void {
    const window = Math.floor(now / this.windowMs);
    if (window <= this.window) return;
    this.previous = window === this.window + 1 ? this.current : Infinity;
    this.current = Infinity;
    this.window = window;
  }
}

/**
 * Times the way to the server. It uses our own clock, because the game's is held while a peer is in sight, and it keeps
 * minima, because a snapshot with more players in it is larger and may come later.
 */
export class ServerMeter {
  private readonly ping = new RecentMinimum(PING_WINDOW_MS);
  private intervalMs: number | undefined;
  private readonly trips = new RoundTrips();
  private lastServerTime = Infinity;
  private serverinfo: string | undefined;

  fromGame({ usercmds }: ClientMessage, now: number): void {
    this.trips.start(usercmds.at(-1)?.serverTime, now);
  }

  fromServer({ gamestate, snapshot }: ServerMessage, now: number): void {
    if (gamestate) {
      this.serverinfo = gamestate.configstrings.get(Configstring.SERVERINFO);
      this.trips.clear();
      this.lastServerTime = Infinity;
      this.intervalMs = undefined;
    }
    if (snapshot && isActive(snapshot)) this.noteSnapshot(snapshot, now);
  }

  read(now: number): Omit<Vitals, 'maxPackets' | 'offload' | 'mesh'> {
    const { serverinfo } = this;
    return {
      hostname: serverinfo && infoGet(serverinfo, 'sv_hostname'),
      map: serverinfo && infoGet(serverinfo, 'mapname'),
      pingMs: this.ping.at(now),
      snapshotIntervalMs: this.intervalMs,
    };
  }

  private noteSnapshot({ serverTime, ps }: Snapshot, now: number): void {
    const intervalMs = serverTime - this.lastServerTime;
    if (intervalMs > 0) this.intervalMs = Math.min(intervalMs, this.intervalMs ?? Infinity);
    this.lastServerTime = serverTime;
    const trip = this.trips.finish(ps, now);
    if (trip) this.ping.add(trip.atMostMs, now);
  }
}
