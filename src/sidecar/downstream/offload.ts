import type { Userinfo } from '../upstream/userinfo';

/** Each change is a `userinfo`, which delays the player's chat and which Quake3e allows once a second. */
const CARRIED_FOR_MS = 3000;
/** A peer is without poses for a moment around each teleport. */
const PATIENCE_MS = 400;

/** How the players in the newest snapshot get onto the screen. */
export type Carriage = 'all-from-mesh' | 'mesh-is-late' | 'needs-server';

/**
 * `--offload`: asks the server for every other snapshot while the mesh carries all the players in sight. The game's
 * clock stays where the full rate had it, so all that changes is that half of the news comes one interval later.
 */
export class Offload {
  private carriedSince: number | undefined;
  private lateSince: number | undefined;

  constructor(private readonly userinfo: Userinfo) {
    userinfo.snaps = undefined;
  }

  get thinning(): boolean {
    return this.userinfo.snaps !== undefined;
  }

  /** `intervalMs` is that of the full rate. */
  update(carriage: Carriage, intervalMs: number, now: number): void {
    this.lateSince = carriage === 'mesh-is-late' ? (this.lateSince ?? now) : undefined;
    const carried = carriage !== 'needs-server' && now - (this.lateSince ?? now) < PATIENCE_MS;
    this.carriedSince = carried ? (this.carriedSince ?? now) : undefined;
    if (this.carriedSince === undefined) this.userinfo.snaps = undefined;
    else if (now - this.carriedSince > CARRIED_FOR_MS) this.userinfo.snaps ??= Math.ceil(500 / intervalMs);
  }
}
