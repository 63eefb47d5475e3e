import type { CgameState } from '../engine/stand-in';
import type { Joining } from '../types';

export interface WorkerData {
  readonly qvm: Uint8Array;
  readonly joining: Joining;
}

/** A `read` is answered with `{ bytes }`. The other two are the last word. */
export type FromWorker = { readonly read: string } | { readonly state: CgameState } | { readonly failure: Error };
