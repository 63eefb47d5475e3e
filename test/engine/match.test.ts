import { type Datagram, Observer, readDatagrams } from '../../src/capture';
import { drawnFrames, type Level, type Recording, Recordings, type Window } from '../../src/lag';
import { Random, type Vec3 } from '../../src/common';
import type { Snapshot } from '../../src/q3proto';
import {
  type Client,
  FACE_TO_FACE,
  Lab,
  type DelayedRoute,
  type Server,
  type SidecarProcess,
  sleep,
  strafeScript,
} from '../../src/lab/engines';

// Not oa_bases3, whose portal camera puts players in snapshots whom the PVS would hide.
const MAP = 'oa_bases3cl';
const TO_SERVER = { delayMs: 50 };
// The walker's corridor runs along y. The watcher sees it above y = 0. Below, a frontier parts the two.
const WATCHER_START: [Vec3, number] = [[-368, 72, 42], 0];
const WALKER_START: [Vec3, number] = [[-632, 40, 42], 90];
const [HIDDEN_Y, IN_SIGHT_Y] = [-200, 100];

/** Packets a frame. A pose that the peer can guess is held for up to 64 ms, and keep-alives alone would be 0.008. */
const FLOWING = 0.1;

interface Meshed {
  client: Client;
  sidecar: SidecarProcess;
  /** Each has its own, which tells their connections apart. */
  serverRoute: DelayedRoute;
}

describe('a match of two meshed clients, a plain client and bots', () => {
  let lab: Lab;
  let server: Server;
  let [walker, watcher]: Meshed[] = [];
  let plain: Client;
  let [inSight, hidden, approach, again]: Window[] = [];
  const datagrams: Datagram[] = [];
  const recordings = new Recordings();

  async function during(action: () => Promise<unknown>): Promise<Window> {
    const fromMs = Date.now();
    await action();
    return { fromMs, toMs: Date.now() };
  }

  async function walk(key: string, arrived: (y: number) => boolean): Promise<void> {
    walker.client.tell(`+${key}`);
    await lab.until(`the walk ${key}`, async () => arrived((await walker.client.viewpos()).eye[1]));
    walker.client.tell(`-${key}`);
  }

  beforeAll(async () => {
    lab = new Lab();
    const [capture, delays] = [await lab.capture(), lab.delays()];
    // Nothing may throw the walker off its line.
    server = await lab.server({ map: MAP, cvars: { bot_enable: 1, g_knockback: 0, disable_holdable_kamikaze: 1 } });

    const startMeshed = async (name: string): Promise<Meshed> => {
      const meshPort = lab.freePort();
      const serverRoute = await delays.route(server.port, TO_SERVER);
      const advertise = await delays.route(meshPort, { delayMs: 3 });
      const sidecar = await lab.sidecar({ name, server, via: serverRoute, meshPort, advertise });
      return { sidecar, serverRoute, client: await lab.client({ name, server, via: sidecar, join: false }) };
    };
    // The bots fight each other, and leave the people where they stand.
    const protect = async (client: Client): Promise<void> => {
      for (const cheat of ['god', 'notarget']) {
        const since = client.mark();
        await client.gameCommand(cheat);
        await client.waitFor(new RegExp(`${cheat}\\w* ON`), since);
      }
    };
    [walker, watcher, plain] = await Promise.all([
      startMeshed('walker'),
      startMeshed('watcher'),
      delays.route(server.port, TO_SERVER).then((via) => lab.client({ name: 'plain', server, via, join: false })),
    ]);
    // The map has few spawn points, so each player leaves before the next comes and telefrags it.
    for (const [client, start] of [
      [walker.client, WALKER_START],
      [watcher.client, WATCHER_START],
      [plain, FACE_TO_FACE[0]],
    ] as const) {
      await client.join();
      await client.place(...start);
    }
    await Promise.all([walker.client, watcher.client, plain].map(protect));
    await server.addBots(3);
    await Promise.all([walker.sidecar.meshedWith('watcher'), watcher.sidecar.meshedWith('walker')]);

    const pace = (): Promise<void> => {
      const script = strafeScript(new Random('pace'), 4000);
      return walker.client.script(
        script.map((line) => line.replace('moveright', 'forward').replace('moveleft', 'back')),
      );
    };
    inSight = await during(pace);
    await walk('back', (y) => y < HIDDEN_Y);
    await sleep(2000);
    hidden = await during(() => sleep(4000));
    approach = await during(() => walk('forward', (y) => y > IN_SIGHT_Y));
    again = await during(() => sleep(1500));

    const observer = new Observer();
    for await (const datagram of readDatagrams(await capture.finish())) {
      datagrams.push(datagram);
      recordings.see(observer.see(datagram));
    }
  });

  afterAll(() => lab.close());

  const within =
    ({ fromMs, toMs }: Window) =>
    ({ timeMs }: { timeMs: number }) =>
      timeMs >= fromMs && timeMs < toMs;
  const atClient = (client: Client): Recording => recordings.filter((each) => each.client.port === client.port)[0];

  function meshPackets({ sidecar }: Meshed, window: Window): Datagram[] {
    return datagrams.filter(({ from }) => from.port === sidecar.meshPort).filter(within(window));
  }

  /** A busy machine draws fewer frames, so the flow is counted for each frame and not for each second. */
  function meshPacketsPerFrame(player: Meshed, window: Window): number {
    const frames = datagrams.filter(({ from }) => from.port === player.client.port).filter(within(window));
    return meshPackets(player, window).length / frames.length;
  }

  /** The server's own snapshots, as they reached the sidecar. */
  function fromServer({ serverRoute }: Meshed): Level['snapshots'] {
    return recordings.filter((each) => each.server.port === serverRoute.port)[0].levels[0].snapshots;
  }

  function holds({ client }: Meshed): (arrival: { snapshot: Snapshot }) => boolean {
    return ({ snapshot }) => snapshot.entities.some(({ number }) => number === client.slot);
  }

  /** The times at which the server showed `other` to `viewer`. */
  function sightings(viewer: Meshed, other: Meshed, window: Window): number[] {
    return fromServer(viewer)
      .filter(within(window))
      .filter(holds(other))
      .map(({ timeMs }) => timeMs);
  }

  test('positions flow both ways while the two see each other', () => {
    expect(sightings(watcher, walker, inSight).length).toBeGreaterThan(20);
    for (const player of [walker, watcher]) expect(meshPacketsPerFrame(player, inSight)).toBeGreaterThan(FLOWING);
  });

  test("the watcher's game gets the walker in snapshots that the server never sent", () => {
    const serverTimes = new Set(fromServer(watcher).map(({ snapshot }) => snapshot.serverTime));
    const inserted = atClient(watcher.client).levels[0].snapshots.filter(
      ({ snapshot }) => !serverTimes.has(snapshot.serverTime),
    );
    expect(inserted.filter(holds(walker)).length).toBeGreaterThan(20);
  });

  test('behind a frontier only the keep-alive is left', () => {
    expect([...sightings(watcher, walker, hidden), ...sightings(walker, watcher, hidden)]).toEqual([]);
    expect(drawnFrames(atClient(watcher.client), walker.client.slot).filter(within(hidden))).toEqual([]);
    for (const player of [walker, watcher]) {
      const perSecond = (1000 * meshPackets(player, hidden).length) / (hidden.toMs - hidden.fromMs);
      expect(perSecond).toBeGreaterThan(0.4);
      expect(perSecond).toBeLessThan(1.6);
    }
  });

  test('packets flow again before the server next shows them to each other', () => {
    const window = { fromMs: approach.fromMs, toMs: again.toMs };
    for (const [viewer, other] of [
      [watcher, walker],
      [walker, watcher],
    ]) {
      const [metMs] = sightings(viewer, other, window);
      const arrivals = datagrams.filter(({ to }) => to.port === viewer.sidecar.meshPort);
      // Two in a quarter of a second are no keep-alive.
      expect(arrivals.filter(within({ fromMs: metMs - 250, toMs: metMs })).length).toBeGreaterThanOrEqual(2);
      expect(meshPacketsPerFrame(other, again)).toBeGreaterThan(FLOWING);
    }
  });

  test('the plain client and the bots play on undisturbed', async () => {
    const { levels } = atClient(plain);
    expect(levels).toHaveLength(1);
    expect(levels[0].snapshots.at(-1)!.timeMs).toBeGreaterThan(again.fromMs);
    expect(new Set(datagrams.filter(({ to }) => to.port === plain.port).map(({ from }) => from.port)).size).toBe(1);

    await plain.gameCommand('say still here');
    for (const { client } of [walker, watcher]) await client.waitFor(/plain.*: .*still here/);
    expect(plain.log).not.toMatch(/ERROR:|renamed to/);
    expect(server.log).not.toContain('ClientDisconnect');
    expect(server.log.match(/^ClientBegin/gm)).toHaveLength(6);
  });
});
