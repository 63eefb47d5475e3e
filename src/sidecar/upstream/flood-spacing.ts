import { ServerRule } from '../../q3proto';

/** Covers the server's frame length, and jitter. */
const MARGIN_MS = 150;
const ENGINE_COMMANDS = /^(userinfo|disconnect|cp|vdr|voip|download|nextdl|stopdl|donedl)(\s|$)/;

/**
 * With `sv_floodProtect` the server discards a chat line or a vote that comes within a second of any other command.
 * A `userinfo` of our own would thus swallow the player's next one. That one waits instead, and those that follow keep
 * the distance that the player gave them.
 */
export class FloodSpacing {
  /** `gapMs` is the distance to keep from the one before. */
  private readonly waiting: { readonly text: string; readonly gapMs: number }[] = [];
  private last = { typedAt: -Infinity, releasedAt: -Infinity };
  private quietUntil = -Infinity;
  /** When the server was last seen to lack a command. */
  private owedAt = -Infinity;

  /** A command of ours would now come too close before one that is waiting. */
  get busy(): boolean {
    return this.waiting.length > 0;
  }

  /** The server's second begins when the command arrives, which loss can put off. */
  noteOwnCommand(): void {
    this.quietUntil = Infinity;
  }

  /** A chat line of ours would neither be discarded nor come before one that is waiting. */
  isQuiet(now: number): boolean {
    return !this.busy && now >= Math.max(this.quietUntil, this.owedAt + ServerRule.floodMs + MARGIN_MS);
  }

  noteUnacknowledged(now: number): void {
    this.owedAt = now;
  }

  noteAllAcknowledged(now: number): void {
    if (this.quietUntil === Infinity) this.quietUntil = now + ServerRule.floodMs;
  }

  /** Whether the game's command has to wait. If so, `takeDue` gives it back. */
  holds(text: string, now: number): boolean {
    if (ENGINE_COMMANDS.test(text)) {
      // It overtakes those that wait, and would swallow them as ours would.
      if (this.busy) this.noteOwnCommand();
      return false;
    }
    const distance = now - this.last.typedAt;
    // One that is too close has nothing to lose, and a stream of them would otherwise never catch up.
    const gapMs = distance < ServerRule.floodMs - MARGIN_MS ? 0 : Math.min(distance, ServerRule.floodMs + MARGIN_MS);
    this.last.typedAt = now;
    if (!this.busy && this.isDue(gapMs, now)) return false;
    this.waiting.push({ text, gapMs });
    return true;
  }

  takeDue(now: number): string[] {
    const due: string[] = [];
    while (this.busy && this.isDue(this.waiting[0].gapMs, now)) {
      due.push(this.waiting.shift()!.text);
      this.last.releasedAt = now;
    }
    return due;
  }

  private isDue(gapMs: number, now: number): boolean {
    return now >= Math.max(this.quietUntil, this.last.releasedAt + gapMs);
  }
}
