import type { UploadLimit } from '../mesh';
import type { Counters } from './counters';
import type { SettledOptions } from './options';
import type { Outbox } from './outbox';
import type { TimerWatch } from './timer-watch';

/** What every part of one sidecar shares. */
export interface Context {
  /** Replaced when the player makes a choice, or our addresses change. */
  options: SettledOptions;
  readonly outbox: Outbox;
  readonly counters: Counters;
  readonly upload: UploadLimit;
  readonly timers: TimerWatch;
}
