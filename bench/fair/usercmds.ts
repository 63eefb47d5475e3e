import type { Recording, Window } from '../../src/lag';
import type { Usercmd } from '../../src/q3proto';
import { percent } from '../statistics';

const FRAME_MS = 8;

/** The usercmds that were sent in the window, with the times of the first and the last. */
export function usercmdsIn({ levels }: Recording, { fromMs, toMs }: Window): { usercmd: Usercmd; sentMs?: number }[] {
  const all = levels.flatMap(({ usercmds }) => usercmds);
  const inWindow = ({ sentMs = NaN }): boolean => sentMs >= fromMs && sentMs <= toMs;
  return all.slice(all.findIndex(inWindow), all.findLastIndex(inWindow) + 1);
}

/** The share of usercmds that last as long as a frame at 125 fps. */
export function evenPercent(recording: Recording, window: Window): number {
  const times = usercmdsIn(recording, window).map(({ usercmd }) => usercmd.serverTime);
  return percent(times.slice(1).map((time, i) => time - times[i] === FRAME_MS));
}
