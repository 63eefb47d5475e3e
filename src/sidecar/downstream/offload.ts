/** Each change is a `userinfo`, which delays the player's chat and which Quake3e allows once a second. */
const COVERED_FOR_MS = 3000;
/** A peer is without poses for a moment around each teleport. */
const PATIENCE_MS = 400;

/** How the players in the newest snapshot get onto the screen. */
export type Coverage = 'all-from-mesh' | 'mesh-is-late' | 'needs-server';

/**
 * `--offload`: asks the server for every other snapshot while the mesh carries all the players in sight. The game's
 * clock stays where the full rate had it, so all that changes is that half of the news comes one interval later.
 */
export class Offload {
  /** The rate to ask for, in place of the game's own. */
  snaps: number | undefined;
  private coveredSince: number | undefined;
  private lateSince: number | undefined;

  /** `intervalMs` is that of the full rate. */
  update(coverage: Coverage, intervalMs: number, now: number): void {
    this.lateSince = coverage === 'mesh-is-late' ? (this.lateSince ?? now) : undefined;
    const covered = coverage !== 'needs-server' && now - (this.lateSince ?? now) < PATIENCE_MS;
    this.coveredSince = covered ? (this.coveredSince ?? now) : undefined;
    if (this.coveredSince === undefined) this.snaps = undefined;
    else if (now - this.coveredSince > COVERED_FOR_MS) this.snaps ??= Math.ceil(500 / intervalMs);
  }
}
