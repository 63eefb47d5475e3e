import type { Vec3 } from '../common';
import { COMPASS, standingOn, tileAt, tileUnder, type Tile } from './layout';

const PLAIN_FLOOR = 'HNFEY.';

/**
 * Waypoints for a walk between two places, ending at `to`. A player can go straight from each to the next. Between the
 * two ends the walk keeps to plain floor.
 */
export function arenaRoute(from: Vec3, to: Vec3): Vec3[] {
  const [start, goal] = [tileUnder(from), tileUnder(to)];
  if (!start || !goal) throw new Error(`no route: ${(start ? to : from).join(' ')} is outside the arena`);

  // Breadth first from the goal, so that each tile learns the next one on its way there.
  const onward = new Map<Tile, Tile | undefined>([[goal, undefined]]);
  for (const tile of onward.keys()) {
    for (const [dx, dy] of COMPASS) {
      const next = tileAt(tile.x + dx, tile.y + dy);
      if (next && !onward.has(next) && (next === start || PLAIN_FLOOR.includes(next.kind))) onward.set(next, tile);
    }
  }
  if (!onward.has(start)) throw new Error(`no route from ${from.join(' ')} to ${to.join(' ')}`);

  const tiles: Tile[] = [];
  for (let tile: Tile | undefined = start; tile; tile = onward.get(tile)) tiles.push(tile);
  const turnsAt = (i: number): boolean => tiles[i - 1].x !== tiles[i + 1].x && tiles[i - 1].y !== tiles[i + 1].y;
  const stops = tiles.filter((_, i) => i === 0 || i === tiles.length - 1 || turnsAt(i)).map(standingOn);
  const isEnd = ([x, y]: Vec3): boolean => [from, to].some((end) => end[0] === x && end[1] === y);
  return [...stops.filter((stop) => !isEnd(stop)), to];
}
