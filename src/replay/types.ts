import type { Datagram } from '../capture';
import type { Counters, View } from '../sidecar';
import type { Lag } from '../lag';
import type { Violation } from '../rules';
import type { Conditions, Filter, MeshCounts } from '../virtual';

export const DEFAULT_PEER_DELAY_MS = 5;
export const MAX_PEER_DELAY_MS = 1000;

export interface ReplayOptions {
  /** One way, between any two sidecars. */
  readonly peerDelayMs?: number;
  /** On that way too. The way to the server stays as it was captured. */
  readonly faults?: Pick<Conditions, 'jitterMs' | 'loss'>;
  /** Decides which packets those faults meet. */
  readonly seed?: number | string;
  /** The slots of those who play without a sidecar. */
  readonly plain?: readonly number[];
  readonly filter?: Filter;
  readonly maxUpload?: number;
  readonly view?: View;
  /** Where to look for maps other than our own. */
  readonly roots?: readonly string[];
  /** Gets what passed between the games and their sidecars, and between the sidecars, in order and in batches. */
  readonly output?: (datagrams: readonly Datagram[]) => Promise<void> | void;
  /** Is told the share of the work that is done. */
  readonly progress?: (share: number) => void;
}

export interface ConnectionResult {
  /** Undefined if no gamestate came. */
  readonly clientNum: number | undefined;
  /** Safe to print. */
  readonly name: string;
  readonly seconds: number;
  readonly sidecar: boolean;
  readonly counters: Counters;
  readonly mesh: MeshCounts;
  readonly violations: number;
  /** The first few of them. */
  readonly firstViolations: readonly Violation[];
}

export interface PairResult {
  readonly watcher: ConnectionResult;
  readonly mover: ConnectionResult;
  readonly plain: Lag;
  readonly meshed: Lag;
}

export interface ReplayResult {
  /** In the order in which they were opened. */
  readonly connections: readonly ConnectionResult[];
  /** Those in which the watcher saw the mover move. */
  readonly pairs: readonly PairResult[];
  readonly warnings: readonly string[];
}
