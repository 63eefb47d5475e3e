import type { View } from '../options';

/**
 * How far ahead of the server's picture a peer may be drawn, in ms.
 *
 * The plain game's picture is `leadMs` behind the position that a shot is tested against. `aim` draws that position.
 * `balanced` goes on until it is as far ahead of it as the plain game is behind, and `fresh` has no limit.
 */
export function maxGainMs(view: View, leadMs: number): number {
  return view === 'fresh' ? Infinity : view === 'aim' ? leadMs : 2 * leadMs;
}
