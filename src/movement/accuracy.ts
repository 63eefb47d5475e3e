import type { PlayerState, Snapshot } from '../q3proto';
import { distance } from './vector';

/** The means forget at this pace, in milliseconds of play. */
const MEMORY_MS = 1500;
/** One snapshot, however long its interval, cannot decide alone. */
const MAX_WEIGHT_MS = 50;
/** Our mean error over the plain game's: good enough below the first, and no longer above the second. */
const ErrorShare = { start: 1 / 4, stop: 1 / 3 } as const;

/**
 * Peers convict after 300 ms of positions that are 12 units out, and forgive 5% of the time. We hold ourselves to
 * stricter terms, which leave room for what is sent in the round trip before a miss is known.
 */
const Miss = { units: 9, limitMs: 100, mostMs: 250, forgiveness: 0.04 } as const;

interface Forecast {
  readonly predicted: PlayerState;
  readonly basis: Snapshot;
}

/** How far the predictions that go to peers, a whole round trip ahead, prove to be from the server's positions. */
export class Accuracy {
  /** The recent mean, in units. */
  error = 0;
  /** The same for the server's newest position, which is the best that a plain game could draw. */
  plainError = 0;
  /** Far better than the plain game, and close enough for peers' checks. */
  nearlyRight = false;

  private forecasts: Forecast[] = [];
  private missedMs = 0;
  private commandTime = -Infinity;

  /** The first prediction for a usercmd. */
  expect(predicted: PlayerState, basis: Snapshot): void {
    this.forecasts.push({ predicted, basis });
  }

  /** Something unforeseeable has happened, so the open predictions prove nothing. */
  excuse(): void {
    this.forecasts = [];
  }

  compare({ commandTime, origin }: PlayerState): void {
    const forecast = this.forecasts.find(({ predicted }) => predicted.commandTime === commandTime);
    const weight = Math.min(commandTime - this.commandTime, MAX_WEIGHT_MS);
    this.commandTime = commandTime;
    this.forecasts = this.forecasts.filter(({ predicted }) => predicted.commandTime > commandTime);
    if (!forecast || weight <= 0) return;

    const error = distance(forecast.predicted.origin, origin);
    this.error += ((error - this.error) * weight) / MEMORY_MS;
    this.plainError += ((distance(forecast.basis.ps.origin, origin) - this.plainError) * weight) / MEMORY_MS;
    const missed = error > Miss.units ? weight : -weight * Miss.forgiveness;
    this.missedMs = Math.min(Math.max(this.missedMs + missed, 0), Miss.mostMs);

    if (this.missedMs >= Miss.limitMs || this.error > this.plainError * ErrorShare.stop) this.nearlyRight = false;
    else if (this.missedMs === 0 && this.error < this.plainError * ErrorShare.start) this.nearlyRight = true;
  }
}
