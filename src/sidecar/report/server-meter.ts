import { type ClientMessage, type ServerMessage, SnapFlag, type Snapshot } from '../../q3proto';
import { RoundTrips } from '../round-trips';
import { isActive } from '../snapshots';

const PING_WINDOW_MS = 1000;
const INTERVALS = 20;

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
  private readonly trips = new RoundTrips();
  private intervals: number[] = [];
  private lastServerTime = Infinity;

  get snapshotIntervalMs(): number | undefined {
    return this.intervals.length > 0 ? Math.min(...this.intervals) : undefined;
  }

  pingMs(now: number): number | undefined {
    return this.ping.at(now);
  }

  fromGame({ usercmds }: ClientMessage, now: number): void {
    this.trips.start(usercmds.at(-1)?.serverTime, now);
  }

  /** `thinned`: we have asked for fewer snapshots, which follows who is in sight. */
  fromServer({ gamestate, snapshot }: ServerMessage, thinned: boolean, now: number): void {
    if (gamestate) {
      this.trips.clear();
      this.lastServerTime = Infinity;
      this.intervals = [];
    }
    if (snapshot && isActive(snapshot)) this.noteSnapshot(snapshot, thinned, now);
  }

  private noteSnapshot(snapshot: Snapshot, thinned: boolean, now: number): void {
    const intervalMs = snapshot.serverTime - this.lastServerTime;
    this.lastServerTime = snapshot.serverTime;
    // So does a delay for the client's `rate`.
    const telling = intervalMs > 0 && !thinned && !(snapshot.snapFlags & SnapFlag.RATE_DELAYED);
    if (telling && this.intervals.push(intervalMs) > INTERVALS) this.intervals.shift();
    const trip = this.trips.finish(snapshot, now);
    if (trip) this.ping.add(trip.atMostMs, now);
  }
}
