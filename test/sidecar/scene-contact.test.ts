import type { Vec3 } from '../../src/common';
import { EMPTY_ENTITY, type EntityState, TrType } from '../../src/q3proto';
import { Contact } from '../../src/sidecar/scene/contact';

/** A standing player's box, as the server packs it. */
const SOLID = (64 << 16) | (24 << 8) | 15;
const FRAME_MS = 8;
const RUN = 320;
const STEP = (RUN * FRAME_MS) / 1000;
const FAR_OFF: Vec3 = [1000, 1000, 24];

const peer = (trBase: Vec3, vx: number, vy = 0): EntityState => ({
  ...EMPTY_ENTITY,
  solid: SOLID,
  pos: { ...EMPTY_ENTITY.pos, trType: TrType.INTERPOLATE, trBase, trDelta: [vx, vy, 0] },
});

/** A hundred milliseconds of running along x that end at `x`. */
const runTo = (x: number, step = STEP): Vec3[] => Array.from({ length: 13 }, (_, n) => [x - step * (12 - n), 0, 24]);

const resolveOnce = (drawn: EntityState, path = runTo(0)): EntityState =>
  new Contact().resolve(drawn, FAR_OFF, path, 0);

test.each<[string, EntityState]>([
  ['on our heels', peer([-35, 0, 24], RUN)],
  ['standing where we have just been', peer([-45, 0, 24], 0)],
  ['at our shoulder', peer([0, 31, 24], RUN, -50)],
])('a peer %s is drawn there, but is not solid', (_, drawn) => {
  expect(resolveOnce(drawn)).toEqual({ ...drawn, solid: 0 });
});

test.each<[string, EntityState]>([
  ['well behind us', peer([-120, 0, 24], RUN)],
  ['ahead of us', peer([80, 0, 24], RUN)],
  ['standing in our way', peer([34, 0, 24], 0)],
  ['above us', peer([-10, 0, 100], RUN)],
])('a peer %s is left as it is', (_, drawn) => {
  expect(resolveOnce(drawn)).toBe(drawn);
});

test('a peer whom we have run behind is solid again when it stops', () => {
  const contact = new Contact();
  const solids = [RUN, 0].map((speed, n) => contact.resolve(peer([34, 0, 24], speed), FAR_OFF, runTo(0), n).solid);
  expect(solids).toEqual([0, SOLID]);
});

describe('a peer who runs into us', () => {
  /** We come from the west, and stop at 0. The peer's poses come from the east, and go on 20 units too far. */
  function charge(contact: Contact): EntityState[] {
    return Array.from({ length: 19 }, (_, n) => {
      const path = runTo(STEP * (n - 10)).map(([x, y, z]): Vec3 => [Math.min(x, 0), y, z]);
      return contact.resolve(peer([31 - STEP * (n - 10), 0, 24], -RUN), FAR_OFF, path, n * FRAME_MS);
    });
  }

  test('stops where we meet, and stays solid', () => {
    const drawn = charge(new Contact());
    const stops = new Set(drawn.slice(10).map(({ pos }) => pos.trBase[0]));
    expect(stops.size).toBe(1);
    expect([...stops][0]).toBeGreaterThan(30);
    expect([...stops][0]).toBeLessThan(31 + 2 * STEP);
    expect(drawn.filter(({ solid }) => solid !== SOLID)).toEqual([]);
  });

  test('stays there and solid when our stopped moves spring back a little', () => {
    const contact = new Contact();
    const met = charge(contact).at(-1)!;
    const drawn = [19, 20].map((n) =>
      contact.resolve(peer([11, 0, 24], -RUN), FAR_OFF, runTo(0, -0.003), n * FRAME_MS),
    );
    expect(drawn.map(({ pos, solid }) => [pos.trBase, solid])).toEqual(drawn.map(() => [met.pos.trBase, SOLID]));
  });

  test('is drawn by its poses again soon after it has backed away', () => {
    const contact = new Contact();
    charge(contact);
    const leaving = Array.from({ length: 40 }, (_, n) => peer([11 + STEP * n, 0, 24], RUN));
    const drawn = leaving.map((it, n) => contact.resolve(it, FAR_OFF, runTo(0, 0), (19 + n) * FRAME_MS));
    expect(Math.min(...drawn.map(({ pos }) => pos.trBase[0]))).toBeGreaterThan(30);
    expect(drawn.at(-1)).toBe(leaving.at(-1));
  });
});

describe('a peer whose side we slide along on the server', () => {
  function slide(step: number): { drawn: EntityState; path: Vec3[] }[] {
    const contact = new Contact();
    return Array.from({ length: 30 }, (_, n) => {
      const path = runTo(step * n, step);
      const claimed = peer([step * n, 27, 24], (1000 * step) / FRAME_MS);
      return { path, drawn: contact.resolve(claimed, [path[0][0], 30, 24], path, n * FRAME_MS) };
    });
  }

  test('glides to where it is a wall for our whole path, and is solid only there', () => {
    const frames = slide(STEP);
    expect([frames[0], frames.at(-1)!].map(({ drawn }) => drawn.solid)).toEqual([0, SOLID]);
    for (const { drawn, path } of frames.filter(({ drawn }) => drawn.solid !== 0)) {
      const [x, y] = drawn.pos.trBase;
      expect(y).toBeCloseTo(30.125);
      expect(path.filter((point) => Math.abs(point[0] - x) >= 30)).toEqual([]);
    }
  });

  test('is not solid if our path is longer than its box', () => {
    expect(slide(2 * STEP).filter(({ drawn }) => drawn.solid !== 0)).toEqual([]);
  });
});
