import { existsSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { DEMO_END, writeDemoRecord } from '../../src/capture/demo';
import { EMPTY_PLAYERSTATE, EntityFlag, ServerPayloadEncoder } from '../../src/q3proto';
import { demoOf, temporaryFiles } from '../capture/files';
import { capturePath } from '../support/captures';
import { runCli } from '../support/cli';
import { messagesOf, steppingShare } from '../support/demos';

const write = temporaryFiles();
const FRAMES = 100;

/** A snapshot each 10 ms, and a new playerstate in every fifth, of one who runs at 300 units a second and turns. */
function meshedDemo(changesAt: (ms: number) => object = () => ({})): Buffer {
  const encoder = new ServerPayloadEncoder();
  const [first] = messagesOf(demoOf(0));
  const frames = Array.from({ length: FRAMES }, (_, n) => {
    const ms = 50 * Math.floor(n / 5);
    const ps = {
      ...EMPTY_PLAYERSTATE,
      commandTime: ms,
      origin: [0.3 * ms, 0, 0],
      velocity: [300, 0, 0],
      viewangles: [0, ((ms / 5 + 350) % 360) - 180, 0],
      ...changesAt(ms),
    };
    const snapshot = { serverTime: 10 * n, snapFlags: 0, areamask: Uint8Array.of(0), ps, entities: [] };
    return { ...first, gamestate: undefined, snapshot, commands: [{ number: n, text: `print ${n}` }] };
  });
  const records = [first, ...frames].map((message, sequence) =>
    writeDemoRecord({ sequence, payload: encoder.encode(sequence, message, sequence - 1) }),
  );
  return Buffer.concat([...records, DEMO_END]);
}

const snapshotsOf = (demo: Buffer) => messagesOf(demo).flatMap(({ snapshot }) => snapshot ?? []);

async function smoothed(name: string, demo: Buffer): Promise<Buffer> {
  const path = write(demo, name);
  expect(await runCli('smooth', path)).toMatchObject({ status: 0 });
  expect(readFileSync(path).equals(demo)).toBe(true);
  return readFileSync(path.replace(/\.dm_68(\.gz)?$/, '-smooth.dm_68'));
}

test('the camera moves and turns evenly, and all else stays', async () => {
  const demo = meshedDemo();
  const copy = await smoothed('a match.dm_68.gz', gzipSync(demo));
  expect(steppingShare(snapshotsOf(demo))).toBe(1);
  for (const { serverTime, ps } of snapshotsOf(copy).slice(0, -5)) {
    expect(ps.origin[0]).toBeCloseTo(0.3 * serverTime, 3);
    expect((ps.viewangles[1] + 360) % 360).toBeCloseTo((serverTime / 5 + 170) % 360, 3);
  }
  const withoutCamera = (bytes: Buffer) =>
    messagesOf(bytes).map(({ snapshot, ...rest }) => ({
      ...rest,
      snapshot: { ...snapshot, ps: { ...snapshot?.ps, origin: 0, viewangles: 0 } },
    }));
  expect(withoutCamera(copy)).toEqual(withoutCamera(demo));
});

test('the camera does not glide through a teleport', async () => {
  const demo = meshedDemo((ms) => (ms >= 500 ? { origin: [5000, 0, 0], eFlags: EntityFlag.TELEPORT_BIT } : {}));
  const places = snapshotsOf(await smoothed('teleport.dm_68', demo)).map(({ ps }) => ps.origin[0]);
  expect(places.filter((x) => x > 135 && x < 5000)).toEqual([]);
});

test('a demo that a crash has cut off is copied up to there', async () => {
  expect(snapshotsOf(await smoothed('cut.dm_68', meshedDemo().subarray(0, -12)))).toHaveLength(FRAMES - 1);
});

test('no file is overwritten, and a refusal leaves none', async () => {
  const demo = meshedDemo();
  const path = write(demo, 'mine.dm_68');
  expect(await runCli('smooth', path, '--out', path)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('already exists'),
  });
  expect(readFileSync(path).equals(demo)).toBe(true);

  const damaged = write(Buffer.from(demo).fill(0xff, demo.length - 14, demo.length - 8), 'damaged.dm_68');
  for (const [file, cause] of [
    [damaged, 'is damaged'],
    [capturePath('download'), 'not a demo'],
  ]) {
    const { status, stderr } = await runCli('smooth', file, '--out', `${path}.copy`);
    expect([status, stderr]).toEqual([1, expect.stringContaining(cause)]);
    expect(existsSync(`${path}.copy`)).toBe(false);
  }
});
