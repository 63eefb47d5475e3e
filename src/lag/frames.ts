import type { Usercmd } from '../q3proto';
import type { Level } from './recording';

/** One frame of a client. It makes a usercmd, sends a packet if one is due, sets its clock, and draws. */
export interface ClientFrame {
  /** When it began. */
  readonly timeMs: number;
  readonly usercmd: Usercmd;
  /** The server time that it drew, which the next frame's usercmd carries. */
  readonly renderTime: number;
}

/** A frame that sent a packet began when that left. The frames between two such are placed by the client's clock. */
export function framesOf({ usercmds }: Level): ClientFrame[] {
  const frames: ClientFrame[] = [];
  let silent: Omit<ClientFrame, 'timeMs'>[] = [];
  for (let i = 0; i + 1 < usercmds.length; i++) {
    const { usercmd, sentMs } = usercmds[i];
    const renderTime = usercmds[i + 1].usercmd.serverTime;
    if (sentMs === undefined) {
      silent.push({ usercmd, renderTime });
      continue;
    }
    const before = frames.at(-1);
    if (before) {
      const drawn = [before, ...silent, { renderTime }].map((frame) => frame.renderTime);
      const steps = drawn.slice(1).map((time, n) => time - drawn[n]);
      const lengths = frameLengths(steps, sentMs - before.timeMs);
      for (const [n, frame] of silent.entries()) frames.push({ ...frame, timeMs: frames.at(-1)!.timeMs + lengths[n] });
    }
    frames.push({ timeMs: sentMs, usercmd, renderTime });
    silent = [];
  }
  return frames;
}

/**
 * How long frames took that fill `totalMs`, given the steps of the client's clock. What the steps have too much or too
 * little is a nudge of that clock, and goes to the step that stands out. Spread over all, it would hide a jerk that
 * shows in a client which sends a packet every frame.
 */
function frameLengths(steps: readonly number[], totalMs: number): number[] {
  const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);
  const nudge = sum(steps) - totalMs;
  const odd = nudge > 0 ? Math.max(...steps) : Math.min(...steps);
  const even = totalMs / steps.length;
  const lengths = steps.with(steps.indexOf(odd), nudge > 0 ? Math.max(odd - nudge, even) : Math.min(odd - nudge, even));
  const pace = totalMs / sum(lengths);
  return lengths.map((length) => length * pace);
}
