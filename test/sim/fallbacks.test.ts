// What the sidecar cannot do well costs the gain and nothing else, and it says why.

import { type GameMap, parseMap } from '../../src/bsp';
import { buildArena } from '../../src/arena';
import { randomInput } from '../../src/player';
import { arenaMap, bothWays, type Participant, simulate } from '../../src/sim';
import { Scene } from '../../src/sidecar/scene/scene';
import {
  carriesToken,
  expectMesh,
  expectPlaying,
  joinDuel,
  lagOver,
  meshFrames,
  said,
  startDuel,
  WARM_UP_MS,
} from './duel';

const LIGHT = { fps: 60 };

afterEach(() => jest.restoreAllMocks());

/** The arena with another `trace`. */
function arenaWith(trace: GameMap['collision']['trace']): GameMap {
  const { map } = arenaMap();
  const collision = Object.create(map.collision, { trace: { value: trace } });
  return Object.create(map, { collision: { value: collision } });
}

test('under physics that we do not know, we stop publishing within a second', () => {
  simulate({ seed: 1 }, (sim) => {
    const { mover, watcher } = startDuel(sim, LIGHT);
    const { level } = sim.server;
    level.physics = { ...level.physics, directAcceleration: true };
    // Along one line the two kinds of acceleration are the same.
    mover.game.script = ({ now }) => ({ forward: 127, yaw: (now / 3) % 360 });
    sim.run(1000);
    expect(said(mover, 'physics')).toEqual([expect.stringMatching(/other physics/)]);
    const before = meshFrames(watcher);
    sim.run(1500);
    expect(meshFrames(watcher)).toBe(before);
    expectPlaying(sim, mover, watcher);
  });
});

test('under such physics from the start, the picture is no worse', () => {
  const { plain, meshed } = bothWays({ seed: 2, server: { physics: { snapVelocity: true } } }, (sim) => {
    const duel = joinDuel(sim, LIGHT);
    sim.run(WARM_UP_MS);
    expect(said(duel.mover, 'physics')).toHaveLength(sim.sidecars ? 1 : 0);
    return lagOver(sim, duel, 3000);
  });
  expect(meshed.displayLagMs).toBeLessThanOrEqual(plain.displayLagMs);
  expect(meshed.badShare).toBeLessThanOrEqual(plain.badShare);
});

test('with another version of the map than the server, we stop publishing within a second', () => {
  const { collision } = arenaMap().map;
  const raised = arenaWith((start, end, [x, y, z], maxs, mask) =>
    collision.trace(start, end, [x, y, z + 16], maxs, mask),
  );
  simulate({ seed: 3 }, (sim) => {
    const { mover, watcher } = joinDuel(sim, { ...LIGHT, sidecar: { findMap: () => raised } });
    mover.game.script = randomInput(sim.random.fork('input'));
    expectPlaying(sim, mover, watcher);
    sim.run(1000);
    expect(said(mover, 'physics')).toEqual([expect.stringMatching(/another version of the map/)]);
    sim.run(WARM_UP_MS);
    expect(meshFrames(watcher)).toBe(0);
  });
});

test.each([
  ['another version of the map', () => parseMap(Buffer.concat([buildArena(), Buffer.alloc(4)]))],
  ['no map', () => undefined],
])('a peer with %s is shown through the server', (what, findMap) => {
  simulate({ seed: 4 }, (sim) => {
    const { mover, watcher } = joinDuel(sim, LIGHT, { sidecar: { findMap } });
    sim.run(WARM_UP_MS);
    expectPlaying(sim, mover, watcher);
    expect(meshFrames(watcher) + meshFrames(mover)).toBe(0);
    if (what === 'no map') expect(carriesToken(sim, watcher)).toBe(false);
    else expect(said(mover, 'peer').at(-1)).toMatch(/another version of the map/);
  });
});

test('a message that nobody can read ends the plain game, and is one lost packet behind a sidecar', () => {
  const { plain, meshed } = bothWays({ seed: 5, server: { framing: 'checksum' } }, (sim) => {
    const { watcher } = startDuel(sim, LIGHT);
    const { down } = watcher.routes;
    down.hook = (datagram) => {
      down.hook = undefined;
      return datagram.subarray(0, 11);
    };
    sim.run(500);
    expectMesh(sim, watcher, 200);
    return { status: watcher.game.status, unreadable: watcher.sidecar?.counters.dropped.get('server: unreadable') };
  });
  expect(plain.status).toBe('dropped');
  expect(meshed).toEqual({ status: 'active', unreadable: 1 });
});

test('after a bug that throws, the match goes on through the server', () => {
  const { collision } = arenaMap().map;
  let broken = false;
  const map = arenaWith((...args) => {
    if (broken) throw new Error('planted');
    return collision.trace(...args);
  });
  const { plain, meshed } = bothWays({ seed: 6 }, (sim) => {
    broken = false;
    const duel = startDuel(sim, LIGHT, { sidecar: { findMap: () => map } });
    broken = true;
    sim.run(1500);
    expect(sim.problems.splice(0)).toEqual(sim.sidecars ? [expect.stringMatching(/A bug in q3mesh.*planted/)] : []);
    expectPlaying(sim, duel.mover, duel.watcher);
    expect(carriesToken(sim, duel.watcher)).toBe(false);
    return lagOver(sim, duel, 2000);
  });
  expect(meshed.displayLagMs).toBeLessThanOrEqual(plain.displayLagMs);
  expect(meshed.badShare).toBeLessThanOrEqual(plain.badShare);
});

test('a bug that throws while a snapshot is drawn loses none of its commands', () => {
  simulate({ seed: 6 }, (sim) => {
    const { watcher } = startDuel(sim, LIGHT);
    const draw = Scene.prototype.draw;
    jest.spyOn(Scene.prototype, 'draw').mockImplementation(function (this: Scene, ...args) {
      if (args[0].commands.includes('print "hello"')) throw new Error('planted');
      return draw.apply(this, args);
    });
    sim.server.broadcast('print "hello"');
    sim.run(500);
    expect(sim.problems.splice(0)).toContainEqual(expect.stringMatching(/planted/));
    expect(watcher.commands.filter((text) => text === 'print "hello"')).toHaveLength(1);
  });
});

test.each([
  [{ timescale: '1.01' }, 'the server has a timescale of its own'],
  [{ g_synchronousClients: '1' }, 'the server has g_synchronousClients on'],
])('a server with %o leaves no gain, and the log says why', (systeminfo, reason) => {
  simulate({ seed: 7, server: { systeminfo } }, (sim) => {
    const { watcher } = joinDuel(sim, LIGHT);
    sim.run(WARM_UP_MS);
    expect(meshFrames(watcher)).toBe(0);
    expect(said(watcher, 'view')).toEqual([expect.stringContaining(`No gain: ${reason}.`)]);
  });
});

describe('sets q3mesh 0', () => {
  const activity = ({ sidecar }: Participant): number[] => [
    sidecar!.counters.meshPacketsSent,
    sidecar!.counters.insertedSnapshots,
  ];

  test('from the start: no token, no mesh packet, no inserted snapshot', () => {
    simulate({ seed: 7, server: { serverinfo: { q3mesh: '0' } } }, (sim) => {
      const { mover, watcher } = joinDuel(sim, LIGHT);
      expectPlaying(sim, mover, watcher);
      expect(sim.until(() => carriesToken(sim, mover) || carriesToken(sim, watcher), WARM_UP_MS)).toBe(Infinity);
      expect(sim.players.flatMap(activity)).toEqual([0, 0, 0, 0]);
      expect(said(watcher, 'token')).toEqual([expect.stringMatching(/admin/)]);
    });
  });

  test('in mid-match: all three end within half a second, and come back with the setting', () => {
    simulate({ seed: 8 }, (sim) => {
      const { mover, watcher } = startDuel(sim, LIGHT);
      sim.server.setServerinfo({ q3mesh: '0' });
      sim.run(500);
      expect([carriesToken(sim, mover), carriesToken(sim, watcher)]).toEqual([false, false]);
      const before = sim.players.flatMap(activity);
      sim.run(2000);
      expect(sim.players.flatMap(activity)).toEqual(before);
      sim.server.setServerinfo({ q3mesh: '1' });
      expectMesh(sim, watcher);
    });
  });
});
