import { clamp } from '../common';
import { EMPTY_USERCMD, Limit, type PlayerState, type Usercmd } from '../q3proto';
import type { Input } from './types';

const key = (value = 0): number => clamp(Math.trunc(value), -127, 127);

/** The client's ring of usercmds, and which of them go into each packet. */
export class Outbox {
  /** Oldest first. */
  readonly usercmds: Usercmd[] = [];
  private made = 0;
  /** How many had been made when each of the last packets left. */
  private readonly marks: number[];

  /** `repeats` is `cl_packetdup`: how many earlier packets' usercmds each packet carries again. */
  constructor(repeats: number) {
    this.marks = new Array<number>(clamp(repeats, 0, 5) + 1).fill(0);
  }

  /** `ps` is the player as on the screen when `input` was chosen. */
  add(serverTime: number, input: Input, ps: PlayerState | undefined): void {
    const last = this.usercmds.at(-1) ?? EMPTY_USERCMD;
    const angle = (axis: number, degrees: number | undefined): number =>
      degrees === undefined || !ps
        ? last.angles[axis]
        : (Math.round((degrees * 65536) / 360) - ps.delta_angles[axis]) & 0xffff;
    this.usercmds.push({
      serverTime,
      angles: [angle(0, input.pitch), angle(1, input.yaw), 0],
      forwardmove: key(input.forward),
      rightmove: key(input.right),
      upmove: key(input.up),
      buttons: input.buttons ?? 0,
      weapon: input.weapon ?? ps?.weapon ?? 0,
    });
    this.made++;
    if (this.usercmds.length > Limit.usercmdRing) this.usercmds.shift();
  }

  takePacket(): Usercmd[] {
    this.marks.push(this.made);
    const count = Math.min(this.made - this.marks.shift()!, Limit.usercmdsPerPacket);
    return this.usercmds.slice(this.usercmds.length - count);
  }
}
