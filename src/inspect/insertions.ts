import { isInserting } from '../capture';
import { profileOf, ServerSettings } from '../profile';
import type { Configstrings } from '../q3proto';

/** Estimates from a game's leg alone how many more snapshots it got than the server's rate accounts for. */
export class InsertionMeter {
  everInserting = false;
  private inserting = false;
  private surplus = 0;
  /** Of the real snapshots, as seen before the first was inserted. A demo may begin later than that. */
  private seenIntervalMs: number | undefined;
  private serverFrameMs = Infinity;
  private lastTime = Infinity;

  get count(): number {
    return Math.round(this.surplus);
  }

  noteConfigstrings(configstrings: Configstrings): void {
    this.inserting = isInserting(configstrings);
    this.everInserting ||= this.inserting;
    if (this.inserting) this.serverFrameMs = profileOf(ServerSettings.ofConfigstrings(configstrings)).serverFrameMs;
  }

  noteSnapshot(serverTime: number): void {
    const gapMs = serverTime - this.lastTime;
    this.lastTime = serverTime;
    if (gapMs < 0) return;
    if (this.inserting) this.surplus += Math.max(0, 1 - gapMs / (this.seenIntervalMs ?? this.serverFrameMs));
    else if (!this.everInserting && gapMs > 0) this.seenIntervalMs = Math.min(this.seenIntervalMs ?? gapMs, gapMs);
  }
}
