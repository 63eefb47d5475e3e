import { ClientRule, type Usercmd } from '../../q3proto';
import { clamp } from '../../common';

/** At 125 frames a second, which most games are set to. */
export const USUAL_FRAME_MS = 8;
/** At the stock `cl_maxpackets` of 30, a packet leaves with the first frame that comes more than this after the last. */
const STOCK_WAIT_MS = 32;
export const USUAL_PLAIN_PACKET_MS = STOCK_WAIT_MS + USUAL_FRAME_MS;
/** Each packet moves an estimate by this share, and a stall counts as no more than one doubled frame. */
const GAIN = 0.1;

const follow = (estimate: number, sample: number): number =>
  estimate + GAIN * clamp(sample - estimate, -estimate, estimate);

/** How the game sends, as its packets show it, and how it would send to a distant server. */
export class GamePace {
  frameMs = USUAL_FRAME_MS;
  /** Between two of its packets to us. */
  packetMs = USUAL_FRAME_MS;
  nextPacketAt = -Infinity;
  /** `cl_packetdup`: how many later packets repeat a usercmd. */
  repeats = 1;
  /** Of the last usercmd in each of the latest packets. */
  private lastTimes: number[] = [];

  /** Between two packets without us. `cl_maxpackets` shows only if the game paces itself; else we take the stock one. */
  get plainPacketMs(): number {
    return Math.max(this.packetMs, STOCK_WAIT_MS + this.frameMs);
  }

  /** `fresh` of the packet's usercmds are new, at least one. */
  notePacket(usercmds: readonly Usercmd[], fresh: number, now: number): void {
    const { lastTimes } = this;
    const lastTime = usercmds.at(-1)!.serverTime;
    const step = lastTime - (lastTimes.at(-1) ?? Infinity);
    if (step > 0) {
      this.packetMs = follow(this.packetMs, step);
      this.frameMs = follow(this.frameMs, step / fresh);
      this.repeats = lastTimes.filter((time) => time >= usercmds[0].serverTime).length;
    } else lastTimes.length = 0;
    this.nextPacketAt = now + this.packetMs;
    if (lastTimes.push(lastTime) > ClientRule.maxPacketDup) lastTimes.shift();
  }
}
