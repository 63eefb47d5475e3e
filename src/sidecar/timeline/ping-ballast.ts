import { ClientRule, type Snapshot } from '../../q3proto';
import type { GameClock } from './game-clock';
import type { PlainClock } from './plain-clock';

const MINORITY = ClientRule.pingSamples / 2 - 1;
/** A game that is nudged forwards by less has no `cl_autoNudge` to speak of. */
const MIN_NUDGE_MS = 3;
/** A playerstate may reach the game a frame late, and the median is the highest of the true pings. */
const STRAY_FRAMES = 2;
/** Leaves the next frames' snapshots room below the number at which the timeline takes the game for stalled. */
const MAX_UNACKNOWLEDGED = 12;

/**
 * The game times each snapshot from the usercmd that its playerstate shows run, so one that repeats a playerstate reads
 * a higher ping. Quake3e's `cl_autoNudge` moves the clock by the median. If a snapshot that brings a new playerstate
 * goes several times, those with the true ping stay the majority, and the median is one of them.
 */
export class PingBallast {
  /** How far ahead the straying median may put the clock. Steering against that would only shake it more. */
  slackMs = 0;
  private commandTime: number | undefined;
  private owed = 0;

  constructor(
    private readonly game: GameClock,
    private readonly plain: PlainClock,
  ) {}

  /** Call it with each frame's snapshot, once that has left. Returns how many more times it is to go. */
  repeatsOf(snapshot: Snapshot, unacknowledged: number): number {
    const { game, plain } = this;
    if (plain.timeNudge > -MIN_NUDGE_MS) {
      this.slackMs = 0;
      return 0;
    }
    if (snapshot.ps.commandTime !== this.commandTime) {
      const pingMs = Math.max(game.commandTime! - snapshot.ps.commandTime, -plain.timeNudge);
      this.slackMs = (STRAY_FRAMES * game.frameMs * -plain.timeNudge) / pingMs;
      // The game's window may hold so many runs of late snapshots, and the gaps between them must fill the rest.
      const late = Math.ceil(plain.intervalMs / game.frameMs) - 1;
      this.owed = Math.ceil((ClientRule.pingSamples - MINORITY) / Math.max(1, Math.floor(MINORITY / late)));
    }
    this.commandTime = snapshot.ps.commandTime;
    const repeats = Math.max(0, Math.min(--this.owed, MAX_UNACKNOWLEDGED - unacknowledged));
    this.owed -= repeats;
    return repeats;
  }
}
