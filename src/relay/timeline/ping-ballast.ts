import type { Snapshot } from '../../q3proto';

/** Quake3e takes the median ping of this many snapshots. */
const KEPT = 32;
const MINORITY = KEPT / 2 - 1;

/**
 * The game times each snapshot from the usercmd that its playerstate shows run, so one that repeats a playerstate reads
 * a higher ping. Quake3e's `cl_autoNudge` moves the clock by the median. If a snapshot that brings a new playerstate
 * goes several times, those with the true ping stay the majority, and the median is one of them.
 */
export class PingBallast {
  private commandTime: number | undefined;
  private owed = 0;

  /** How many more times `snapshot` is to go now, `room` at most. A real one comes every `frames` of the game. */
  repeatsOf({ ps }: Snapshot, frames: number, room: number): number {
    if (ps.commandTime !== this.commandTime) {
      // The game's window may hold so many runs of late snapshots, and the gaps between them must fill the rest.
      const runs = Math.max(1, Math.floor(MINORITY / (Math.ceil(frames) - 1)));
      this.owed = Math.ceil((KEPT - MINORITY) / runs);
    }
    this.commandTime = ps.commandTime;
    const repeats = Math.max(0, Math.min(--this.owed, room));
    this.owed -= repeats;
    return repeats;
  }
}
