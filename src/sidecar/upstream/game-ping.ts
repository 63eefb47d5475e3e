import { ClientRule } from '../../q3proto';
import type { GamePace } from './game-pace';

/** So many more snapshots must be out of reach than within it, so that a lag spike prompts no advice. */
const PATIENCE = 60;
/** Room for jitter in the advice. */
const SPARE = 1.15;

/**
 * The game takes us for a LAN and sends every frame, so its packets may not reach back a whole round trip. No server can
 * set the two cvars that would slow it down. Only the player can.
 */
export class GamePing {
  private outOfReach = 0;
  private advised = false;

  constructor(private readonly pace: GamePace) {}

  /** `ageMs`: how old the newest answered usercmd is by the next snapshot. Returns advice, at most once. */
  check(ageMs: number): string | undefined {
    const reachMs = ClientRule.pingSamples * this.pace.packetMs;
    this.outOfReach = Math.max(0, this.outOfReach + (ageMs > reachMs ? 1 : -1));
    if (this.advised || this.outOfReach < PATIENCE) return undefined;
    // The game divides 1000 by `cl_maxpackets`, and rounds down.
    const maxPackets = Math.min(
      Math.floor(1000 / Math.ceil((SPARE * ageMs) / ClientRule.pingSamples)),
      ClientRule.maxPackets.most,
    );
    if (maxPackets < ClientRule.maxPackets.stock) return undefined;
    this.advised = true;
    return (
      'The game sends too often to time so distant a server, so its own ping can read 999, and some mods compute with it. ' +
      `To mend that, type in its console: /cl_lanForcePackets 0; cl_maxpackets ${maxPackets}`
    );
  }
}
