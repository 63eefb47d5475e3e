// The model of the server has no instant weapons. A scenario that adds them finds here where a shot meets its target.

import { lerp, type Vec3 } from '../common';
import { atoi } from '../q3proto';
import type { Simulation } from './simulation';

const REMEMBERED_FRAMES = 17;

/** The server time at which a shot is tested. `lastFrame` is one server frame before now. */
export type AskedTime = (usercmdTime: number, userinfo: (key: string) => string, lastFrame: number) => number;

export const openArenaAsks: AskedTime = (time, userinfo, lastFrame) =>
  atoi(userinfo('cg_delag')) & 1 ? time + atoi(userinfo('cg_cmdTimeNudge')) : lastFrame;

/** Where the players were in the last frames, as a server that rewinds keeps it. */
export class History {
  private readonly frames: { time: number; origins: (Vec3 | undefined)[] }[] = [];
  private frameAt = 0;

  constructor(private readonly sim: Simulation) {}

  /** The server's time of one frame ago. */
  get lastFrame(): number {
    return this.frames[1].time + this.sim.now - this.frameAt;
  }

  /** Again after each new map or restart. */
  watchLevel(): void {
    const { level } = this.sim.server;
    const runFrame = level.runFrame.bind(level);
    level.runFrame = (time) => {
      runFrame(time);
      this.frameAt = this.sim.now;
      this.frames.unshift({ time, origins: level.avatars.map((avatar) => avatar?.ps.origin) });
      this.frames.splice(REMEMBERED_FRAMES);
    };
  }

  /** From the newest frame's time on, that is where the player is now. */
  originAt(slot: number, time: number): Vec3 {
    const { frames } = this;
    const older = frames.findIndex((frame) => frame.time <= time);
    if (older === 0) return this.sim.server.level.avatars[slot]!.ps.origin;
    if (older < 0) return frames.at(-1)!.origins[slot]!;
    const [from, to] = [frames[older], frames[older - 1]];
    return lerp(from.origins[slot]!, to.origins[slot]!, (time - from.time) / (to.time - from.time));
  }
}
