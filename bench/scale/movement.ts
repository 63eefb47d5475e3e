import { distance, type Vec3 } from '../../src/common';
import { randomInput, type Script } from '../../src/player';
import type { Participant, Simulation } from '../../src/sim';
import type { TraceSample } from '../../src/survey';

const SAMPLE_MS = 50;
/** A follower runs at the point that the trace reaches this much later. */
const LEAD_SAMPLES = 5;
const RUN_SPEED = 320;
const KEY = 127;
const STEP_HEIGHT = 18;
const TURN_DEGREES_PER_MS = 0.5;
/** A trace that moves further in one sample has teleported or respawned. */
const LEAP = 150;
/** A follower who is further from its trace has missed a door, a lift or a jump, or is stuck in the crowd. */
const LOST = 300;
const CLEARANCE = 48;
/** The first seconds of a trace, in which the bots are still joining. */
const SKIPPED_SAMPLES = 200;

/**
 * Moves players as in a trace. They do so with keys, since a sidecar believes no movement that its physics cannot repeat.
 * Where the trace leaps or the player has lost it, the server teleports the player there.
 */
export class Followers {
  readonly tally = { samples: 0, distance: 0, lost: 0 };
  private readonly players: Participant[] = [];

  constructor(
    private readonly sim: Simulation,
    private readonly trace: readonly TraceSample[],
    private readonly count: number,
  ) {
    sim.after(SAMPLE_MS, () => this.keepOnTrace());
  }

  /** Players come in the order of their numbers, from 0. */
  add(player: Participant): void {
    player.game.script = this.steering(this.players.length, player);
    this.players.push(player);
  }

  /** Players beyond the trace's own repeat them at other times, evenly spread. */
  private place(index: number, samplesAhead: number): Vec3 {
    const { trace } = this;
    const bots = trace[0].length;
    const shift = Math.floor((Math.floor(index / bots) * trace.length) / Math.ceil(this.count / bots));
    const sample = SKIPPED_SAMPLES + shift + Math.floor(this.sim.now / SAMPLE_MS) + samplesAhead;
    return trace[sample % trace.length][index % bots];
  }

  private goal(index: number): Vec3 {
    let goal = this.place(index, 0);
    for (let ahead = 1; ahead <= LEAD_SAMPLES && distance(goal, this.place(index, ahead)) < LEAP; ahead++) {
      goal = this.place(index, ahead);
    }
    return goal;
  }

  /** A trace has no view angles, so the player turns to where it runs. */
  private steering(index: number, player: Participant): Script {
    let yaw = 0;
    let last = Infinity;
    return ({ now, ps }) => {
      const body = this.sim.server.level.avatars[player.game.clientNum!]?.ps ?? ps;
      const goal = this.goal(index);
      const [x, y] = [goal[0] - body.origin[0], goal[1] - body.origin[1]];
      const haste = Math.min(1, (1000 * Math.hypot(x, y)) / (RUN_SPEED * LEAD_SAMPLES * SAMPLE_MS));
      const heading = Math.atan2(y, x);
      const turn = (((((heading * 180) / Math.PI - yaw) % 360) + 540) % 360) - 180;
      const most = haste * TURN_DEGREES_PER_MS * Math.max(0, now - last);
      yaw += Math.min(Math.max(turn, -most), most);
      last = now;

      const aside = heading - (yaw * Math.PI) / 180;
      const climbs = this.place(index, 1)[2] > body.origin[2] + 2 * STEP_HEIGHT && Math.abs(body.velocity[2]) < 1;
      return {
        yaw,
        forward: KEY * haste * Math.cos(aside),
        right: -KEY * haste * Math.sin(aside),
        up: climbs ? KEY : 0,
      };
    };
  }

  private keepOnTrace(): void {
    const { sim, tally } = this;
    const { avatars } = sim.server.level;
    for (const [index, { game }] of this.players.entries()) {
      const avatar = avatars[game.clientNum ?? -1];
      if (!avatar) continue;
      const origin = this.place(index, 0);
      const off = distance(origin, avatar.ps.origin);
      const leapt = distance(origin, this.place(index, -1)) >= LEAP;
      if (!leapt) {
        tally.samples++;
        tally.distance += Math.min(off, LOST);
      }
      if (off < (leapt ? LEAP : LOST)) continue;
      if (avatars.some((other) => other && distance(other.ps.origin, origin) < CLEARANCE)) continue;
      if (!leapt) tally.lost++;
      avatar.put({ origin, yaw: avatar.ps.viewangles[1] });
    }
    sim.after(SAMPLE_MS, () => this.keepOnTrace());
  }
}

/** Without a trace, players run about at random from the map's spawn points. */
export function roam(sim: Simulation, player: Participant): void {
  player.game.script = randomInput(sim.random.fork(`keys ${player.name}`));
}
