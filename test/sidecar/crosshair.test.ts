import { EMPTY_PLAYERSTATE } from '../../src/q3proto';
import { marksOf } from '../../src/sidecar/rewind/crosshair';

const WALL_X = 500;
const wall = { trace: (from, to) => ({ fraction: Math.min(1, (WALL_X - from[0]) / Math.abs(to[0] - from[0])) }) };

/** The shooter stands at the origin and fires along x. */
function marked(...origins) {
  const figures = origins.map((origin, slot) => ({ slot, origin, gainMs: 0 }));
  return marksOf({ angles: [0, 0, 0] }, EMPTY_PLAYERSTATE, figures, wall).map(({ slot }) => slot);
}

test('the first player in the line of fire takes the shot, however well another is centred', () => {
  expect(marked([400, 0, 0], [100, 12, 0], [50, 40, 0], [100, 300, 0])).toEqual([1, 0, 2]);
});

test('a player behind a wall is no mark', () => {
  expect(marked([WALL_X + 20, 0, 0], [WALL_X + 40, 50, 0])).toEqual([]);
});
