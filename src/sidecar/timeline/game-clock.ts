import type { Usercmd } from '../../q3proto';
import { clamp } from '../../common';
import { USUAL_FRAME_MS } from '../upstream/game-pace';

/** How fast the estimated offset may fall, in ms a frame. Packets are only ever late, so it rises at once. */
const FALL_WHILE_HELD = 0.05;
const FALL_WHILE_FREE = 2;
/** So many packets in a row, this late, mean that the game has set its clock back. */
const SET_BACK = { ms: 20, packets: 4 };
/** The share of a difference that one packet makes up. Lateness is mostly the machine's, and not the game's. */
const FOLLOW = { frameMs: 0.04, frameStart: 0.2 };
const MAX_SHARE = 0.2;
/** A slower game has stalled. */
const MAX_FRAME_MS = 100;

/**
 * When the game starts its frames and what time it draws in them, learnt from its packets alone. A frame sends its
 * usercmd first, stamped with the time that the frame before it drew.
 */
export class GameClock {
  frameMs = USUAL_FRAME_MS;
  /** When the frame began that sent the last packet. */
  frameStart = -Infinity;
  /** Render time minus our time. */
  offset: number | undefined;
  /** The time of the newest usercmd. */
  commandTime: number | undefined;
  private lastArrival = 0;
  private lastMeasured = 0;
  private latePackets = 0;

  /**
   * `inOrder`: no packet was lost before this one. `held`: the game is not nudging its clock. Returns how many frames
   * the packet stands for.
   */
  notePacket(usercmds: readonly Usercmd[], inOrder: boolean, held: boolean, now: number): number {
    const previous = this.commandTime;
    this.commandTime = usercmds.at(-1)?.serverTime ?? previous;
    const fresh = previous === undefined ? [] : usercmds.filter((cmd) => cmd.serverTime > previous);
    if (fresh.length > 0 && inOrder) {
      // The first new usercmd holds the time that was drawn in the frame of the previous packet.
      this.noteOffset(
        fresh[0].serverTime - this.lastArrival,
        fresh.length * (held ? FALL_WHILE_HELD : FALL_WHILE_FREE),
      );
      this.noteFrames(fresh.length, now);
    } else this.frameStart = now;
    this.lastArrival = now;
    return Math.max(1, fresh.length);
  }

  /** The start of the first frame that is expected after `time`. */
  frameAfter(time: number): number {
    return this.frameStart + this.frameMs * Math.max(1, Math.ceil((time - this.frameStart) / this.frameMs));
  }

  private noteOffset(sample: number, fall: number): void {
    const offset = this.offset ?? sample;
    this.latePackets = sample < offset - SET_BACK.ms ? this.latePackets + 1 : 0;
    this.offset = this.latePackets >= SET_BACK.packets ? sample : Math.max(sample, offset - fall);
  }

  private noteFrames(count: number, now: number): void {
    const measured = (now - this.lastArrival) / count;
    // Symmetric limits: the engine makes up for a long frame with a short one, and the two should cancel.
    // A slow game gives few samples, and is followed as soon as a fast one.
    const share = Math.min(
      FOLLOW.frameMs * Math.max(1, Math.min(measured, this.lastMeasured) / USUAL_FRAME_MS),
      MAX_SHARE,
    );
    this.lastMeasured = measured;
    const step = share * clamp(measured - this.frameMs, -this.frameMs, this.frameMs);
    this.frameMs = clamp(this.frameMs + step, 1, MAX_FRAME_MS);
    const expected = this.frameStart + count * this.frameMs;
    const late = now - expected;
    this.frameStart = late < 0 || late > this.frameMs ? now : expected + FOLLOW.frameStart * late;
  }
}
