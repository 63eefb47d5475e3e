import type { Visibility } from '../frontier';
import type { Pose } from './types';

/**
 * An experiment's hold on who gets our poses. A filter is not bound by the rules against a radar, so only replays and
 * the simulator give a sidecar one, and no option of a live match leads here.
 */
export interface Study {
  /** A filter of its own chooses, so no frontier is agreed on. */
  readonly filters: boolean;
  /** Comes before `sendsTo`, in each frame that has a pose. */
  noteFrame(slot: number, pose: Pose, place: { readonly cell: number; readonly visibility: Visibility }): void;
  /** Is asked for each linked peer who plays on our map. `allowed` is what the sidecar would do by itself. */
  sendsTo(slot: number, allowed: boolean): boolean;
}
