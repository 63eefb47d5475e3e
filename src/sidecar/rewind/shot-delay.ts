import { ServerRule, type Snapshot } from '../../q3proto';
import { clamp } from '../../common';
import { isPlaying } from '../snapshots';
import { usualWaitMs } from '../upstream/turns';

/** Each snapshot moves the mean by this share of its difference, which counts only up to a limit: stalls pass. */
const SMOOTHING = { share: 0.1, limitMs: 40 };

/** The server's time when a shot reaches it, minus the time of the shot's own usercmd. */
export class ShotDelay {
  /** A snapshot's time minus that of the last usercmd of ours in it. */
  private commandDelay: number | undefined;

  constructor(private readonly maxPackets: number) {}

  /** In an intermission the command time stands still, and a follower is shown another player's. */
  note({ serverTime, ps }: Snapshot, snapshotIntervalMs: number): number {
    if (isPlaying(ps)) this.noteDelay(serverTime - ps.commandTime);
    // The usercmd in a snapshot has waited for its turn. A shot does not.
    return Math.max(0, (this.commandDelay ?? 0) - usualWaitMs(this.maxPackets, snapshotIntervalMs));
  }

  private noteDelay(measuredMs: number): void {
    const delay = clamp(measuredMs, 0, ServerRule.usercmdBehindMs);
    const previous = this.commandDelay ?? delay;
    this.commandDelay = previous + SMOOTHING.share * clamp(delay - previous, -SMOOTHING.limitMs, SMOOTHING.limitMs);
  }
}
