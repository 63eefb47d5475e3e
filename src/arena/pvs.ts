// Exact visibility between tiles, seen from above. Walls are upright and reach the ceiling, and nothing else is taken
// to block the view, so the result is conservative in three dimensions.
//
// A line that heads north-east is (1 - t)·y - t·x = c, with t from 0 to 1. "It passes to the left of this corner" is
// linear in t and c, so the lines through a chain of tile edges form a convex polygon of pairs (t, c). The search
// crosses edge after edge and cuts that polygon down, until no line is left.

import { DEPTH, tileAt, TILES, WIDTH, type Tile } from './layout';

type Line = readonly [t: number, c: number];

const FAR = WIDTH + DEPTH;
const ALL_LINES: Line[] = [
  [0, -FAR],
  [1, -FAR],
  [1, FAR],
  [0, FAR],
];
/** Less than this is a line that only grazes corners. */
const NO_AREA = 1e-9;

/** For each tile, those of which some point is in sight from some point of it. */
export function tileVisibility(): Map<Tile, Set<Tile>> {
  const visible = new Map(TILES.map((tile) => [tile, new Set<Tile>()]));
  for (const source of TILES) {
    // South-east is north-east in a mirror, and the lines that head west are these, reversed.
    for (const mirror of [1, -1]) {
      const visit = (x: number, y: number, lines: readonly Line[]): void => {
        const tile = tileAt(source.x + x, source.y + y * mirror);
        if (!tile || areaOf(lines) < NO_AREA) return;
        visible.get(source)?.add(tile);
        visible.get(tile)?.add(source);
        visit(x + 1, y, keeping(keeping(lines, x + 1, y + 1, 'left'), x + 1, y, 'right'));
        visit(x, y + 1, keeping(keeping(lines, x, y + 1, 'left'), x + 1, y + 1, 'right'));
      };
      visit(0, 0, ALL_LINES);
    }
  }
  return visible;
}

/** Those lines that have the corner (x, y) on the given side. */
function keeping(lines: readonly Line[], x: number, y: number, side: 'left' | 'right'): Line[] {
  const margin = (line: Line): number => ((1 - line[0]) * y - line[0] * x - line[1]) * (side === 'left' ? 1 : -1);
  const kept: Line[] = [];
  lines.forEach((line, i) => {
    const next = lines[(i + 1) % lines.length];
    const [here, there] = [margin(line), margin(next)];
    if (here >= 0) kept.push(line);
    if (here * there >= 0) return;
    const share = here / (here - there);
    kept.push([line[0] + share * (next[0] - line[0]), line[1] + share * (next[1] - line[1])]);
  });
  return kept;
}

function areaOf(polygon: readonly Line[]): number {
  const doubled = polygon.reduce((sum, line, i) => {
    const next = polygon[(i + 1) % polygon.length];
    return sum + line[0] * next[1] - line[1] * next[0];
  }, 0);
  return doubled / 2;
}
