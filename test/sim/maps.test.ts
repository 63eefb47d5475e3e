// Map changes, restarts and lost gamestates. Each scenario has to end well both without sidecars and with them.

import { bothWays, type Participant, type Simulation } from '../../src/sim';
import type { ServerMessage } from '../../src/q3proto';
import { type Duel, expectMesh, expectPlaying, joinDuel, startDuel } from './duel';

const LIGHT = { fps: 60 };
const HEAVY_LOSS = 0.3;
const EVENTS = ['changeMap', 'restartMap'] as const;

/** Loses the first `count` gamestates from now on. Returns how many it has lost so far. */
function loseGamestates(sim: Simulation, { routes }: Participant, count: number): () => number {
  const lost = new Set<ServerMessage>();
  routes.down.hook = (datagram) => {
    const message = sim.messageOf(datagram);
    if (message?.gamestate && lost.size < count) lost.add(message);
    return message && lost.has(message) ? undefined : datagram;
  };
  return () => lost.size;
}

function countLoads(player: Participant): () => number {
  let loads = 0;
  player.on.gamestate = () => loads++;
  return () => loads;
}

describe.each(EVENTS)('%s', (event) => {
  test.each(['legacy', 'checksum'] as const)('in mid-play, with %s framing', (framing) => {
    const { plain, meshed } = bothWays({ seed: 1, server: { framing } }, (sim) => {
      const { mover, watcher } = startDuel(sim, LIGHT);
      const loads = countLoads(watcher);
      sim.server[event]();
      sim.run(1000);
      expectPlaying(sim, mover, watcher);
      expectMesh(sim, watcher);
      return loads();
    });
    expect(meshed).toBe(plain);
  });

  test.each([0, HEAVY_LOSS])('while the game loads the map before, with a loss of %d', (loss) => {
    bothWays({ seed: 2 }, (sim) => {
      const { mover, watcher } = startDuel(sim, LIGHT, { loadMs: 1500 });
      watcher.changeLink({ loss });
      sim.server.changeMap();
      expect(sim.until(() => watcher.game.status === 'loading')).toBeLessThan(Infinity);
      sim.run(500);
      sim.server[event]();
      sim.run(2000);
      expectPlaying(sim, mover, watcher);
      expect(sim.server.drops).toEqual([]);
      watcher.changeLink({ loss: 0 });
      expectMesh(sim, watcher);
    });
  });

  test('a snapshot from before it arrives late', () => {
    bothWays({ seed: 3 }, (sim) => {
      const { mover, watcher } = startDuel(sim, LIGHT);
      const { down } = watcher.routes;
      const held: Buffer[] = [];
      down.hook = (datagram) => void held.push(datagram);
      sim.until(() => held.length === 3);
      down.hook = undefined;
      sim.server[event]();
      // Just ahead of the news, while the game loads, and once it plays again.
      for (const [i, delayMs] of [10, 200, 1000].entries()) sim.after(delayMs, () => down.deliver(held[i]));
      sim.run(1500);
      expectPlaying(sim, mover, watcher);
      expectMesh(sim, watcher);
    });
  });
});

test.each(['on joining', 'at a map change'])('gamestates lost %s are sent again, and loaded once', (when) => {
  bothWays({ seed: 4 }, (sim) => {
    const { mover, watcher } = (when === 'on joining' ? joinDuel : startDuel)(sim, LIGHT);
    const lost = loseGamestates(sim, watcher, 2);
    const loads = countLoads(watcher);
    if (when !== 'on joining') sim.server.changeMap();
    expectPlaying(sim, mover, watcher);
    expectMesh(sim, watcher);
    expect({ lost: lost(), loads: loads() }).toEqual({ lost: 2, loads: 1 });
  });
});

describe('a download', () => {
  const file = Buffer.from(Array.from({ length: 20_000 }, (_, i) => i % 251));
  const server = { files: { 'baseoa/map.pk3': file } };

  /** Runs `meanwhile` once the download is under way, and returns when the file is whole. */
  function download(sim: Simulation, meanwhile: (watcher: Participant) => void): Duel {
    const duel = joinDuel(sim, LIGHT, { download: 'baseoa/map.pk3' });
    const { watcher } = duel;
    let received: Buffer | undefined;
    watcher.on.downloaded = (bytes) => (received = bytes);
    sim.until(() => watcher.routes.down.sent.bytes > file.length / 3);
    expect(watcher.game.status).toBe('downloading');
    meanwhile(watcher);
    sim.until(() => received !== undefined, 60_000);
    expect(received?.equals(file)).toBe(true);
    return duel;
  }

  test.each([0, HEAVY_LOSS])('outlasts a map change, with a loss of %d', (loss) => {
    bothWays({ seed: 5, server }, (sim) => {
      const { mover, watcher } = download(sim, (it) => {
        it.changeLink({ loss });
        sim.server.changeMap();
      });
      expectPlaying(sim, mover, watcher);
      watcher.changeLink({ loss: 0 });
      expectMesh(sim, watcher);
    });
  });

  // These two leave the plain game stuck as well. The server puts a restarted client into the game and then sends it no
  // gamestate, and it does not repeat one to a client that has the right serverId already.
  test.each<[string, number, (sim: Simulation, watcher: Participant) => unknown]>([
    ['a map_restart', 0, (sim) => sim.server.restartMap()],
    ['a map_restart', HEAVY_LOSS, (sim) => sim.server.restartMap()],
    ['the loss of the gamestate after it', 0, (sim, watcher) => loseGamestates(sim, watcher, 1)],
  ])('ends no worse after %s, with a loss of %d', (_, loss, mishap) => {
    const { plain, meshed } = bothWays({ seed: 6, server }, (sim) => {
      const { mover, watcher } = download(sim, (it) => {
        it.changeLink({ loss });
        mishap(sim, it);
      });
      watcher.changeLink({ loss: 0 });
      sim.run(2000);
      const { status } = watcher.game;
      sim.server.changeMap();
      sim.run(2500);
      const playsNextMap = watcher.playing;
      expectPlaying(sim, mover);
      return { status, playsNextMap };
    });
    expect(plain.status).toBe('connected');
    expect(['connected', 'active']).toContain(meshed.status);
    expect(Number(meshed.playsNextMap)).toBeGreaterThanOrEqual(Number(plain.playsNextMap));
  });
});
