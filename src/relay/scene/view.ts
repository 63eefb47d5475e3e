import type { View } from '../types';

/** How the server decides what a shot hits. */
export type HitTest =
  /** baseq3: against where each target is when the shot arrives. */
  | 'live'
  /** OpenArena: against where it was one server frame earlier. */
  | 'last-frame'
  /** OpenArena with `g_delagHitscan`: against what the plain game drew. */
  | 'rewound';

export interface Aim {
  readonly hitTest: HitTest;
  readonly serverFrameMs: number;
  /** The server's time when a usercmd reaches it, minus the usercmd's own. */
  readonly shotDelayMs: number;
}

/**
 * How far ahead of the server's picture a peer may be drawn, in ms.
 *
 * The plain game's picture is `lead` behind the position that a shot is tested against. `aim` draws that position.
 * `balanced` goes on until it is as far ahead of it as the plain game is behind, and `fresh` has no limit.
 */
export function maxGainMs(view: View, { hitTest, serverFrameMs, shotDelayMs }: Aim): number {
  if (view === 'fresh') return Infinity;
  if (hitTest === 'rewound') return 0;
  const lead = Math.max(0, shotDelayMs - (hitTest === 'last-frame' ? serverFrameMs : 0));
  return view === 'aim' ? lead : 2 * lead;
}
