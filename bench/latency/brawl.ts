import type { Script, ScriptedPlayer } from '../../src/player';
import type { Random, Vec3 } from '../../src/common';
import { Stat } from '../../src/q3proto';

const AWAY_MS = 3000;
const STEP_MS = 200;
const STEPS_KEPT = 50;
/** A teleport kills whoever stands there. */
const ROOM = 100;
const ARMS = ['give weapons', 'give ammo'];

/**
 * Keeps a fight around one player, who cannot die, on a map that is too large for players to meet. Whoever has been
 * out of its sight for three seconds is teleported onto its trail. Until then the two need frontiers.
 */
export class Brawl {
  private readonly trail: Vec3[] = [];
  private readonly places = new Map<number, Vec3>();
  private centre: ScriptedPlayer['clientNum'];

  constructor(private readonly random: Random) {}

  inCentre(script: Script): Script {
    let stepAt = -Infinity;
    return (frame) => {
      const { now, ps } = frame;
      this.places.set(ps.clientNum, ps.origin);
      if (now < stepAt) return script(frame);
      stepAt = now + STEP_MS;
      if (this.trail.push(ps.origin) > STEPS_KEPT) this.trail.shift();
      const commands = this.centre === undefined ? ['god', ...ARMS] : this.random.chance(0.02) ? ARMS : [];
      this.centre = ps.clientNum;
      return { ...script(frame), commands };
    };
  }

  around(script: Script): Script {
    let seenAt = -Infinity;
    return (frame) => {
      const { now, ps, entities } = frame;
      this.places.set(ps.clientNum, ps.origin);
      if (ps.stats[Stat.HEALTH] <= 0 || entities.some(({ state }) => state.number === this.centre)) seenAt = now;
      const place = now - seenAt > AWAY_MS ? this.freePlace() : undefined;
      if (!place) return script(frame);
      seenAt = now;
      return { commands: [`setviewpos ${place.map(Math.round).join(' ')} ${this.random.int(360)}`, ...ARMS] };
    };
  }

  private freePlace(): Vec3 | undefined {
    if (this.trail.length === 0) return undefined;
    const [x, y, z] = this.random.pick(this.trail);
    const taken = [...this.places.values()].some((at) => Math.hypot(at[0] - x, at[1] - y, at[2] - z) < ROOM);
    return taken ? undefined : [x, y, z];
  }
}
