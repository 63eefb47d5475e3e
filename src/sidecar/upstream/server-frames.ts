import type { Bounds } from '../round-trips';

/** Round trips before the cutoff is trusted. By then our packets have left at most moments of a frame. */
const SETTLING_SAMPLES = 16;
/** A packet is aimed just before the cutoff, so it never shows that there was time to spare. We try a little later. */
const PROBE_MS = 0.03;
const BACK_OFF_MS = 1;
/** How far one packet that was sooner or later than expected moves an estimate. It may have been jitter, or loss. */
const GAIN = { trip: 0.25, arrival: 0.1 };

/** The stretch, by our clock, from the last cutoff before the next snapshot until that snapshot arrives. */
export interface Tail {
  readonly from: number;
  readonly until: number;
}

/**
 * The server's frames on one map, as seen from here. Each has a *cutoff*: the last moment at which a packet can leave us
 * and still count for it.
 */
export class ServerFrames {
  /** The shortest time between two snapshots. */
  snapshotMs = Infinity;
  private lastTime = Infinity;
  /** Our time minus the server's, as snapshots usually arrive. */
  private arrival: number | undefined;
  /** From a frame's cutoff until its snapshot arrives. */
  private tripMs = Infinity;
  private samples = 0;

  constructor(private readonly statedFrameMs = Infinity) {}

  /** A server that does not state `sv_fps` may run frames between our snapshots, of which we learn nothing. */
  get frameMs(): number {
    return Math.min(this.statedFrameMs, this.snapshotMs);
  }

  /** `trip` ended with this snapshot. Returns the tail before the next, once that is known. */
  noteSnapshot(serverTime: number, trip: Bounds | undefined, now: number): Tail | undefined {
    const intervalMs = serverTime - this.lastTime;
    this.lastTime = serverTime;
    this.arrival ??= now - serverTime;
    this.arrival += GAIN.arrival * (now - serverTime - this.arrival);
    const lateMs = now - serverTime - this.arrival;
    if (trip) this.narrow(trip.atLeastMs - lateMs, trip.atMostMs - lateMs);
    if (intervalMs <= 0) return undefined;
    this.snapshotMs = Math.min(this.snapshotMs, intervalMs);
    if (this.samples < SETTLING_SAMPLES) return undefined;

    const until = serverTime + this.snapshotMs + this.arrival;
    return { from: until - (Math.max(0, this.tripMs) % this.frameMs), until };
  }

  private narrow(atLeastMs: number, atMostMs: number): void {
    if (++this.samples < SETTLING_SAMPLES) this.tripMs = Math.max(Math.min(this.tripMs, atMostMs), atLeastMs);
    else if (this.tripMs > atMostMs) this.tripMs += GAIN.trip * (atMostMs - this.tripMs);
    else if (this.tripMs < atLeastMs) this.tripMs += GAIN.trip * (atLeastMs - this.tripMs) + BACK_OFF_MS;
    else this.tripMs -= PROBE_MS;
  }
}
