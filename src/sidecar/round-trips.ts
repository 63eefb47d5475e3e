import { PmFlag, ServerRule, type Snapshot } from '../q3proto';
import { isContinuous } from './snapshots';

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
  private lastSnapshot: Snapshot | undefined;

  /** `commandTime` is that of a packet's newest usercmd. */
  start(commandTime: number | undefined, now: number): void {
    if (commandTime === undefined || commandTime === this.unanswered.at(-1)?.commandTime) return;
    if (this.unanswered.push({ commandTime, at: now }) > MAX_UNANSWERED) this.unanswered.shift();
  }

  finish(snapshot: Snapshot, now: number): Bounds | undefined {
    const { ps } = snapshot;
    const before = this.lastSnapshot;
    this.lastSnapshot = snapshot;
    if (ps.pm_flags & PmFlag.FOLLOW) return undefined;
    const answered = this.unanswered.findLastIndex(({ commandTime }) => commandTime <= ps.commandTime);
    const last = this.unanswered.splice(0, answered + 1).at(-1);
    if (isSetByServer(snapshot, before)) return undefined;
    // With `pmove_fixed` the server rounds a usercmd's time up.
    if (!last || ps.commandTime - last.commandTime >= ServerRule.fixedSliceMs.most) return undefined;
    return { atMostMs: now - last.at, atLeastMs: now - (this.unanswered.at(0)?.at ?? now) };
  }

  clear(): void {
    this.unanswered = [];
  }
}

/**
 * At a spawn, and always under `g_synchronousClients`, the server runs a usercmd of its own with its own time. That is
 * about the time of the one that the game has only just sent.
 */
function isSetByServer(snapshot: Snapshot, before: Snapshot | undefined): boolean {
  const { commandTime } = snapshot.ps;
  if (commandTime === snapshot.serverTime) return true;
  return before !== undefined && (commandTime === before.ps.commandTime || !isContinuous(before, snapshot));
}
