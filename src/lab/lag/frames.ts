import type { Usercmd } from '../../q3proto';
import type { Level } from './recording';

/** One frame of a client. It makes a usercmd, sends a packet if one is due, sets its clock, and draws. */
export interface Frame {
  /** When it began. */
  readonly timeMs: number;
  readonly usercmd: Usercmd;
  /** The server time that it drew, which the next frame's usercmd carries. */
  readonly renderTime: number;
}

/** A frame that sent a packet began when that left. The frames between two such are placed by the client's clock. */
export function framesOf({ usercmds }: Level): Frame[] {
  const frames: Frame[] = [];
  let silent: Omit<Frame, 'timeMs'>[] = [];
  for (let i = 0; i + 1 < usercmds.length; i++) {
    const { usercmd, sentMs } = usercmds[i];
    const renderTime = usercmds[i + 1].usercmd.serverTime;
    if (sentMs === undefined) {
      silent.push({ usercmd, renderTime });
      continue;
    }
    const before = frames.at(-1);
    if (before) {
      const pace = (sentMs - before.timeMs) / (renderTime - before.renderTime);
      for (const frame of silent) {
        frames.push({ ...frame, timeMs: before.timeMs + (frame.renderTime - before.renderTime) * pace });
      }
    }
    frames.push({ timeMs: sentMs, usercmd, renderTime });
    silent = [];
  }
  return frames;
}
