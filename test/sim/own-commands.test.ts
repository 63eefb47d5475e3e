// The sidecar speaks for itself in two commands: a systeminfo to the game, and a userinfo to the server. Neither may
// cost the player anything.

import { bothWays, simulate } from '../../src/sim';
import { Configstring, infoGet } from '../../src/q3proto';
import { expectMesh, expectPlaying, startDuel } from './duel';

const LIGHT = { fps: 60 };
/** As on a pure server with many pk3s. It takes four places in the ring. */
const LONG_SYSTEMINFO = { systeminfo: { sv_pakNames: '0'.repeat(3000) } };

describe('our systeminfo', () => {
  test('gives way to a timescale that the server sets in mid-match', () => {
    simulate({ seed: 1 }, (sim) => {
      const { watcher } = startDuel(sim, LIGHT);
      sim.server.setSysteminfo({ timescale: '1.01' });
      sim.run(500);
      expect(infoGet(watcher.game.configstrings.get(Configstring.SYSTEMINFO), 'timescale')).toBe('1.01');
    });
  });

  test('ends, with the inserted snapshots, when the server sets g_synchronousClients', () => {
    simulate({ seed: 1 }, (sim) => {
      const { watcher } = startDuel(sim, LIGHT);
      sim.server.setSysteminfo({ g_synchronousClients: '1' });
      sim.run(500);
      const { counters } = watcher.sidecar!;
      const before = counters.insertedSnapshots;
      sim.run(500);
      expect(counters.insertedSnapshots).toBe(before);
    });
  });

  test('leaves room for a large gamestate that follows a silence', () => {
    const names = 'baseoa/pak6-patch088 '.repeat(300);
    const { plain, meshed } = bothWays({ seed: 2, server: { systeminfo: { sv_pakNames: names } } }, (sim) => {
      const { mover, watcher } = startDuel(sim, LIGHT);
      // A real server is silent while it loads, and the gamestate is the first thing that it sends.
      const { down } = watcher.routes;
      down.hook = (datagram) => {
        if (!sim.messageOf(datagram)?.gamestate) return undefined;
        down.hook = undefined;
        return datagram;
      };
      sim.run(400);
      sim.server.changeMap();
      for (let i = 0; i < 5; i++) sim.server.setConfigstring(Configstring.LOCATIONS + i, names.slice(0, 800));
      expectPlaying(sim, mover, watcher);
      expectMesh(sim, watcher);
      return sim.server.clients.map(({ gamestatesSent }) => gamestatesSent);
    });
    expect(meshed).toEqual(plain);
  });

  test.each([
    ['restartMap', 59],
    ['intermission', 63],
  ] as const)('does not overrun a ring that is full at the moment of %s', (event, count) => {
    bothWays({ seed: 0, server: LONG_SYSTEMINFO }, (sim) => {
      const { mover, watcher } = startDuel(sim, LIGHT);
      for (let i = 0; i < count; i++) sim.server.broadcast(`print "${i}"`);
      sim.server[event]();
      sim.run(1000);
      expectPlaying(sim, mover, watcher);
    });
  });
});

describe('our userinfo', () => {
  test("swallows no chat that the game's own userinfo follows", () => {
    bothWays({ seed: 3 }, (sim) => {
      const { mover, watcher } = startDuel(sim, LIGHT);
      sim.server.setServerinfo({ q3mesh: '0' });
      sim.after(200, () => watcher.game.command('say hello'));
      sim.after(700, () => watcher.game.setUserinfo('color1', '2'));
      sim.run(2500);
      expect(mover.commands).toContain('chat "watcher: hello"');
    });
  });
});
