import { clamp } from '../../common';
import type { Bounds } from '../round-trips';

/** With each snapshot: the estimate falls after a late packet, and the floor rises after a change of route. */
const STEP_MS = { fall: 0.5, floorRise: 0.02 };

/**
 * The round trip to the server, for the detection of queues. Both of its bounds move with the spacing of our own
 * packets, which would pass for a queue. So the estimate rests at the least upper bound until the bounds exclude that.
 */
export class TripEstimate {
  private ms = 0;
  private floorMs = Infinity;

  note({ atLeastMs, atMostMs }: Bounds): number {
    this.floorMs = Math.min(this.floorMs + STEP_MS.floorRise, atMostMs);
    return (this.ms = clamp(Math.max(this.ms - STEP_MS.fall, this.floorMs), atLeastMs, atMostMs));
  }
}
