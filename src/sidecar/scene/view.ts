import type { View } from '../options';

/**
 * How far the picture of a target may be from the moment at which the server tests it. A runner who takes any direction
 * is then off by 3 units, a tenth of its box.
 */
export const TOLERANCE_MS = 14;

/**
 * How far ahead of the server's picture a peer may be drawn, in ms, where shots are not rewound.
 *
 * The plain game's picture is `leadMs` behind the position that a shot is tested against. `aim` draws that position.
 * `balanced` goes on until it is as far ahead of it as the plain game is behind, and `fresh` has no limit.
 */
export function maxGainMs(view: View, leadMs: number): number {
  return view === 'fresh' ? Infinity : view === 'aim' ? leadMs : leadMs + Math.max(leadMs, TOLERANCE_MS);
}
