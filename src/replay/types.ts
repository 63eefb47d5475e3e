import type { Datagram } from '../capture';
import type { Counters, View } from '../sidecar';
import type { Lag } from '../lag';
import type { Violation } from '../rules';

export const DEFAULT_PEER_DELAY_MS = 5;

export interface ReplayOptions {
  /** One way, between any two sidecars. */
  readonly peerDelayMs?: number;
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
  readonly counters: Counters;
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
