import type { Snapshot } from '../../q3proto';

/** Of play. The server runs a packet's commands before its usercmds, so a dead link does not count. */
const PATIENCE_MS = 2000;
/** A stall, or a new map's clock, counts as no more than this. */
const MAX_STEP_MS = 100;

/** Notices that our own token does not come back in our configstring, as under a mod that cuts or drops its key. */
export class TokenEcho {
  private waitedMs = 0;
  private commandTime = 0;

  /** `awaited`: the server has been sent a token that it does not show. True once, when that has lasted too long. */
  isOverdue({ ps }: Snapshot, awaited: boolean): boolean {
    const playedMs = Math.min(Math.max(ps.commandTime - this.commandTime, 0), MAX_STEP_MS);
    this.commandTime = ps.commandTime;
    this.waitedMs = awaited ? this.waitedMs + playedMs : 0;
    if (this.waitedMs < PATIENCE_MS) return false;
    this.waitedMs = 0;
    return true;
  }
}
