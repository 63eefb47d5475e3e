import fc from 'fast-check';
import type { Vec3 } from '../../src/common';
import { Contents, parseMap, Surface, traceBox, type Placement } from '../../src/bsp';
import { box, controlPoints, PLAYER, POINT, sampleMap, STONE, tinyMap } from './support';

const { SOLID, WATER, PLAYERCLIP, BODY } = Contents;
const near = (vector: Vec3) => vector.map((part) => expect.closeTo(part, 2));

describe('brushes', () => {
  const { collision } = parseMap(
    tinyMap((out) => {
      out.brush(box([-512, -512, -16], [512, 512, 0]), { ...STONE, surfaceFlags: Surface.SLICK });
      out.brush(box([200, -64, 0], [216, 64, 128]), STONE);
      out.brush(box([100, -64, 0], [116, 64, 128]), { texture: 'clip', contents: PLAYERCLIP });
      out.brush(box([-300, -64, 0], [-200, 64, 64]), { texture: 'water', contents: WATER });
      out.brush(box([0, 200, 0], [160, 400, 120]), STONE, [out.plane([-0.6, 0, 0.8], 0)]);
    }),
  );

  test('a falling player rests an eighth of a unit above the floor', () => {
    expect(collision.trace([0, 0, 88], [0, 0, -40], ...PLAYER, SOLID)).toEqual({
      fraction: 63.875 / 128,
      endpos: [0, 0, 24.125],
      normal: [0, 0, 1],
      surfaceFlags: Surface.SLICK,
      contents: SOLID,
      startsolid: false,
      allsolid: false,
    });
  });

  test('a move along the floor is free, and ends exactly where it was meant to', () => {
    const end: Vec3 = [-77.7, 33.3, 24.125];
    expect(collision.trace([0, 0, 24.125], end, ...PLAYER, SOLID)).toMatchObject({
      fraction: 1,
      endpos: end,
      normal: [0, 0, 0],
    });
  });

  test('the nearest brush within the mask stops the box', () => {
    const stop = (mask: number) => collision.trace([-56, 0, 30], [456, 0, 30], ...PLAYER, mask).endpos[0];
    expect([stop(SOLID), stop(SOLID | PLAYERCLIP), stop(BODY)]).toEqual([184.875, 84.875, 456]);
  });

  test('a box meets a ramp with its corner', () => {
    const { endpos, normal } = collision.trace([40, 300, 200], [40, 300, 0], ...PLAYER, SOLID);
    expect(normal).toEqual(near([-0.6, 0, 0.8]));
    expect(endpos).toEqual(near([40, 300, 55 * 0.75 + 24 + 0.125 / 0.8]));
  });

  test('a box may leave a brush, but not move within it', () => {
    const from = (end: Vec3) => collision.trace([208, 0, 60], end, ...PLAYER, SOLID);
    expect(from([300, 0, 60])).toMatchObject({ fraction: 1, startsolid: true, allsolid: false });
    expect(from([210, 0, 60])).toMatchObject({ fraction: 0, startsolid: true, allsolid: true, endpos: [208, 0, 60] });
  });

  test.each<[Vec3, boolean]>([
    [[0, 0, 24], true],
    [[0, 0, 24.01], false],
    [[40, 300, 65], true],
    [[40, 300, 66], false],
  ])('a box that stands at %j is stuck: %s', (at, allsolid) => {
    expect(collision.trace(at, at, ...PLAYER, SOLID).allsolid).toBe(allsolid);
  });

  test('a point has the contents of every brush around it', () => {
    const at = (z: number) => collision.pointContents([-250, 0, z]);
    expect([at(-8), at(0), at(32), at(65)]).toEqual([SOLID, SOLID | WATER, WATER, 0]);
  });
});

describe('patches', () => {
  const { collision } = parseMap(sampleMap());

  test('a dome collides as its subdivided mesh, not as its control points', () => {
    expect(collision.trace([64, 64, 200], [64, 64, 0], ...PLAYER, SOLID).endpos).toEqual(near([64, 64, 32 + 24.125]));
    // Half-way along the edge from the rim to the top.
    expect(collision.trace([64, 32, 200], [64, 32, 1], ...POINT, SOLID).endpos[2]).toBeCloseTo(16.14, 1);
  });

  test('it has no back and no volume, but a box can stand in it', () => {
    expect(collision.trace([60, 50, 2], [60, 50, 100], ...POINT, SOLID).fraction).toBe(1);
    expect(collision.trace([60, 50, 2], [60, 50, 100], [-1, -1, -1], [1, 1, 1], SOLID).fraction).toBe(1);
    expect(collision.pointContents([64, 64, 8])).toBe(0);
    expect(collision.trace([64, 64, 40], [64, 64, 40], ...PLAYER, SOLID).allsolid).toBe(true);
  });

  test('a closed cylinder has no crack, seam included', () => {
    const ring = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1], [1, 0]]; // prettier-ignore
    const points = [0, 100, 200].flatMap((z) => ring.map(([x, y]): Vec3 => [x * 128, y * 128, z]));
    const pillar = parseMap(tinyMap((out) => out.patch(controlPoints(points), ring.length, STONE))).collision;
    for (let degrees = 0; degrees < 360; degrees++) {
      const [x, y] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
      const { endpos, normal } = pillar.trace([x * 400, y * 400, 100], [0, 0, 100], ...PLAYER, SOLID);
      expect(Math.hypot(endpos[0], endpos[1])).toBeGreaterThan(128);
      expect(Math.hypot(endpos[0], endpos[1])).toBeLessThan(160);
      expect(normal[0] * x + normal[1] * y).toBeGreaterThan(0.8);
    }
  });

  test('no sweep from open space ends inside anything', () => {
    const across = fc.integer({ min: -400, max: 1700 }).map((tenths) => Math.fround(tenths / 10));
    fc.assert(
      fc.property(across, across, across, across, (x, y, toX, toY) => {
        const { endpos, fraction } = collision.trace([x, y, 100], [toX, toY, -10], ...PLAYER, SOLID);
        return fraction < 1 && !collision.trace(endpos, endpos, ...PLAYER, SOLID).startsolid;
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

describe('inline models', () => {
  const { collision } = parseMap(
    tinyMap(
      () => {},
      (out) => out.brush(box([0, -8, -8], [100, 8, 8]), STONE),
    ),
  );
  const placed = (angles: Vec3): Placement => ({ origin: [500, 0, 0], angles });

  test('are no part of the world', () => {
    expect(collision.modelCount).toBe(2);
    expect(collision.trace([50, 0, 99], [50, 0, -99], ...PLAYER, SOLID).fraction).toBe(1);
  });

  test.each<[Vec3, Vec3]>([
    [
      [0, 0, 0],
      [1, 0, 0],
    ],
    [
      [0, 90, 0],
      [0, 1, 0],
    ],
    [
      [90, 0, 0],
      [0, 0, -1],
    ],
    [
      [0, 180, 45],
      [-1, 0, 0],
    ],
  ])('turned by %j, a bar points along %j', (angles, [x, y, z]) => {
    const out = (distance: number): Vec3 => [500 + x * distance, y * distance, z * distance];
    const { endpos, normal } = collision.traceModel(1, placed(angles), out(300), out(0), ...POINT, SOLID);
    expect(endpos).toEqual(near(out(100.125)));
    expect(normal).toEqual(near([x, y, z]));
    expect([90, 110].map((distance) => collision.modelContents(1, placed(angles), out(distance)))).toEqual([SOLID, 0]);
  });

  test('a model that the map lacks is empty', () => {
    expect(collision.traceModel(7, placed([0, 0, 0]), [550, 0, 99], [550, 0, 0], ...PLAYER, SOLID).fraction).toBe(1);
    expect(collision.modelContents(-1, placed([0, 0, 0]), [550, 0, 0])).toBe(0);
  });
});

test('players bump into each other', () => {
  const other = { origin: [128, 0, 0] as const, ...box(...PLAYER) };
  expect(traceBox(other, [0, 0, 0], [128, 0, 0], ...PLAYER)).toMatchObject({
    endpos: [97.875, 0, 0],
    normal: [-1, 0, 0],
    contents: BODY,
  });
  expect(traceBox(other, [128, 0, 128], [128, 0, 0], ...PLAYER).endpos).toEqual([128, 0, 56.125]);
  expect(traceBox(other, [0, 31, 0], [256, 31, 0], ...PLAYER).fraction).toBe(1);
  expect(traceBox(other, [120, 0, 0], [120, 0, 0], ...PLAYER).allsolid).toBe(true);
});
