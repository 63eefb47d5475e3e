import { type PlayerState, PmFlag, ServerRule } from '../q3proto';

const MAX_UNANSWERED = 256;

/** A round trip ends with a snapshot, so it includes a wait for the server's frame of unknown length. */
export interface Bounds {
  /** From the newest usercmd that the snapshot shows run. */
  readonly atMostMs: number;
  /** From the next one, which came too late for it. */
  readonly atLeastMs: number;
}

/** Times usercmds until a snapshot shows them run. */
export class RoundTrips {
  private unanswered: { readonly commandTime: number; readonly at: number }[] = [];

  /** `commandTime` is that of a packet's newest usercmd. */
  start(commandTime: number | undefined, now: number): void {
    if (commandTime === undefined || commandTime === this.unanswered.at(-1)?.commandTime) return;
    if (this.unanswered.push({ commandTime, at: now }) > MAX_UNANSWERED) this.unanswered.shift();
  }

  finish(ps: PlayerState, now: number): Bounds | undefined {
    if (ps.pm_flags & PmFlag.FOLLOW) return undefined;
    const answered = this.unanswered.findLastIndex(({ commandTime }) => commandTime <= ps.commandTime);
    const last = this.unanswered.splice(0, answered + 1).at(-1);
    // With `pmove_fixed` the server rounds a usercmd's time up.
    if (!last || ps.commandTime - last.commandTime >= ServerRule.fixedSliceMs.most) return undefined;
    return { atMostMs: now - last.at, atLeastMs: now - (this.unanswered.at(0)?.at ?? now) };
  }

  clear(): void {
    this.unanswered = [];
  }
}
