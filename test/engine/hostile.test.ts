import { createSocket } from 'node:dgram';
import { Arena, ARENA_NAME, buildArena } from '../../src/arena';
import { LivePlayer, type Script, strafe } from '../../src/player';
import { Random } from '../../src/common';
import { Host } from '../../src/host';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Lab, sleep, withLab } from '../../src/lab/engines';
import { Liar, LIES } from '../support/liar';

const LOOPBACK = '127.0.0.1';
const LINK = { delayMs: 25 };

afterEach(() => jest.restoreAllMocks());

/** A victim behind `q3mesh run`, facing a peer whose sidecar runs in this process, on the real server. */
async function withDuel(experiment: (duel: Awaited<ReturnType<typeof start>>, lab: Lab) => Promise<void>) {
  await withLab(async (lab) => {
    const closers: (() => unknown)[] = [];
    try {
      await experiment(await start(lab, closers), lab);
    } finally {
      for (const close of closers.reverse()) await close();
    }
  });
}

async function start(lab: Lab, closers: (() => unknown)[]) {
  const arena = buildArena();
  const maps = join(lab.folder, 'maps');
  mkdirSync(maps);
  writeFileSync(join(maps, `${ARENA_NAME}.bsp`), arena);
  const server = await lab.server({
    map: ARENA_NAME,
    files: { [`maps/${ARENA_NAME}.bsp`]: arena },
    cvars: { sv_floodProtect: 0 },
  });
  const delays = lab.delays();
  const route = await delays.route(server.port, LINK);
  const peerRoute = await delays.route(server.port, LINK);
  const sidecar = await lab.sidecar({
    name: 'victim',
    server,
    via: route,
    args: ['--game-path', maps, '--log-level', 'debug'],
  });
  const anyPort = { address: LOOPBACK, port: 0 };
  const host = await Host.open({ mesh: anyPort, roots: [maps] }, { log: () => {} });
  closers.push(() => host.close());
  const gateway = await host.serve({ address: LOOPBACK, port: peerRoute.port }, anyPort);

  const seen = { snapshots: 0, inserted: 0 };
  const enter = async (
    name: string,
    port: number,
    stance: (typeof Arena.duel)[number],
    script: Script,
    snapshot?: (serverTime: number) => void,
  ) => {
    let placed = false;
    const live = new LivePlayer(
      { address: LOOPBACK, port },
      { name, random: new Random(name), maxPackets: 'every frame', script: (frame) => (placed ? script(frame) : {}) },
      { snapshot: ({ serverTime }) => snapshot?.(serverTime) },
    );
    closers.push(() => live.close());
    await lab.until(`${name} to play`, () => live.player.status === 'active');
    live.player.command(`setviewpos ${stance.origin.join(' ')} ${stance.yaw}`);
    await sleep(1000);
    placed = true;
    return live.player;
  };
  const [victim] = await Promise.all([
    enter(
      'victim',
      sidecar.port,
      Arena.duel[1],
      () => ({}),
      (time) => seen[time % 50 === 0 ? 'snapshots' : 'inserted']++,
    ),
    enter('peer', gateway.address.port, Arena.duel[0], strafe(new Random(1))),
  ]);
  await sidecar.meshedWith('peer');
  await lab.until('inserted snapshots', () => seen.inserted > 100);
  return { sidecar, victim, seen, peerRoute };
}

test.each(Object.entries(LIES))('a peer that reports itself %s is caught, and the match goes on', (_, lie) => {
  const liar = new Liar(() => true);
  return withDuel(async ({ sidecar, victim, seen }, lab) => {
    liar.lie = lie;
    await sidecar.waitFor('peer is shown through the server: their positions');
    const before = seen.snapshots;
    await lab.until('more snapshots', () => seen.snapshots > before + 10);
    expect(victim.status).toBe('active');
  });
});

test('an honest peer whose server traffic stalls stays trusted', () =>
  withDuel(async ({ sidecar, seen, peerRoute }, lab) => {
    const random = new Random(3);
    for (let stall = 0; stall < 12; stall++) {
      const stalled = { ...LINK, holdMs: random.between(100, 300) };
      await peerRoute.set(stalled);
      await sleep(700);
    }
    const before = seen.inserted;
    await lab.until('more inserted snapshots', () => seen.inserted > before + 100);
    expect(sidecar.log).not.toContain('their positions');
  }));

test('a flood on the mesh port from one sender costs neither the match nor the link', () =>
  withDuel(async ({ sidecar, victim, seen }, lab) => {
    const since = sidecar.mark();
    const random = new Random(2);
    const flooder = createSocket('udp4');
    for (let burst = 0; burst < 300; burst++) {
      for (let i = 0; i < 100; i++) {
        // The version and a packet type in front, so that it gets past the first checks.
        const packet = Buffer.concat([Buffer.from([1, 1 + random.int(4)]), random.bytes(random.pick([70, 104, 1400]))]);
        flooder.send(packet, sidecar.meshPort, LOOPBACK);
      }
      await sleep(5);
    }
    flooder.close();

    const before = seen.inserted;
    await lab.until('more inserted snapshots', () => seen.inserted > before + 100);
    expect(victim.status).toBe('active');
    await sidecar.stop('SIGINT');
    expect(sidecar.log.slice(since)).toMatch(/Datagrams dropped: .*\d{3,} \(mesh: /);
    expect(sidecar.log.slice(since)).not.toMatch(/through the server|\bbug/);
  }));
