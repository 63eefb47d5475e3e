/** The server's 1000 ms, and a margin for its frame length and for jitter. */
const QUIET_MS = 1150;
const ENGINE_COMMANDS = /^(userinfo|disconnect|cp|vdr|voip|download|nextdl|stopdl|donedl)(\s|$)/;

/**
 * With `sv_floodProtect` the server discards a chat line or a vote that comes within a second of any other command.
 * A `userinfo` of our own would thus swallow the player's next one. That one waits instead, and those that follow keep
 * the distance that the player gave them.
 */
export class FloodSpacing {
  private readonly waiting: { readonly text: string; readonly dueAt: number }[] = [];
  private last = { typedAt: -Infinity, dueAt: -Infinity };
  private quietUntil = -Infinity;

  /** A command of ours would now come too close before one that is waiting. */
  get busy(): boolean {
    return this.waiting.length > 0;
  }

  noteOwnCommand(now: number): void {
    this.quietUntil = now + QUIET_MS;
  }

  /** Whether the game's command has to wait. If so, `takeDue` gives it back. */
  holds(text: string, now: number): boolean {
    if (ENGINE_COMMANDS.test(text)) return false;
    const distance = Math.min(QUIET_MS, now - this.last.typedAt);
    const wasDelayed = this.last.dueAt > this.last.typedAt;
    const dueAt = Math.max(now, this.quietUntil, wasDelayed ? this.last.dueAt + distance : now);
    this.last = { typedAt: now, dueAt };
    if (dueAt === now && !this.busy) return false;
    this.waiting.push({ text, dueAt });
    return true;
  }

  takeDue(now: number): string[] {
    const notDue = this.waiting.findIndex(({ dueAt }) => dueAt > now);
    return this.waiting.splice(0, notDue < 0 ? Infinity : notDue).map(({ text }) => text);
  }
}
