export interface Finding {
  /** Stable, for programs. */
  readonly check: string;
  /** After a warning a match can start, though perhaps without the gain. After a failure it cannot. */
  readonly status: 'ok' | 'skipped' | 'warning' | 'failure';
  readonly message: string;
  /** What to do about it. Only what is ok has none. */
  readonly advice: string | null;
}

export const ok = (check: string, message: string): Finding => ({ check, status: 'ok', message, advice: null });

const advised =
  (status: Finding['status']) =>
  (check: string, message: string, advice: string): Finding => ({ check, status, message, advice });

export const skipped = advised('skipped');
export const warning = advised('warning');
export const failure = advised('failure');
