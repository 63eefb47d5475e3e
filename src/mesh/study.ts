import type { Vec3 } from '../common';
import type { Visibility } from '../frontier';

/** As much of our pose as a study needs, and where on the map that is. */
export interface StudiedFrame {
  readonly slot: number;
  readonly pose: { readonly origin: Vec3; readonly velocity: Vec3; readonly pitch: number; readonly yaw: number };
  readonly cell: number;
  readonly visibility: Visibility;
}

/**
 * An experiment's hold on who gets our poses. A filter is not bound by the rules against a radar, so only replays and
 * the simulator give a sidecar one, and no option of a live match leads here.
 */
export interface Study {
  /** A filter of its own chooses, so no frontier is agreed on. */
  readonly filters: boolean;
  /** Comes before `sendsTo`, in each frame that has a pose. */
  noteFrame(frame: StudiedFrame): void;
  /** Is asked for each linked peer who plays on our map. `allowed` is what the sidecar would do by itself. */
  sendsTo(slot: number, allowed: boolean): boolean;
}
