// Connections that end or begin badly.

import { bothWays, simulate } from '../../src/sim';
import { expectMesh, expectPlaying, joinDuel, said, startDuel } from './duel';

const LIGHT = { fps: 60 };

test('a player who is kicked during a lag spike reads the reason', () => {
  const { plain, meshed } = bothWays({ seed: 1 }, (sim) => {
    const { watcher } = startDuel(sim, LIGHT);
    watcher.routes.down.change({ delayMs: 225 });
    sim.server.clients.find(({ name }) => name === 'watcher')!.drop('was kicked');
    sim.run(1000);
    return watcher.game.dropReason;
  });
  expect(plain).toMatch(/was kicked/);
  expect(meshed).toBe(plain);
});

test('after unreadable messages at the start the sidecar steps aside, for that connection only', () => {
  simulate({ seed: 2, server: { framing: 'checksum' } }, (sim) => {
    const { mover, watcher } = joinDuel(sim, LIGHT);
    const { down } = watcher.routes;
    down.hook = (datagram) => {
      if (said(watcher, 'unreadable').length > 0) down.hook = undefined;
      return down.hook && sim.messageOf(datagram) ? datagram.subarray(0, 11) : datagram;
    };
    expectPlaying(sim, mover, watcher);
    sim.run(3000);
    expect(said(watcher, 'unreadable')).toEqual([expect.stringMatching(/no mesh/)]);
    expect(watcher.sidecar!.counters.realSnapshots).toBe(0);

    watcher.reconnect();
    expectPlaying(sim, mover, watcher);
    expectMesh(sim, watcher);
  });
});

test('after the game has crashed and the server has dropped it in silence, the sidecar stops calling peers', () => {
  simulate({ seed: 3 }, (sim) => {
    const { mover, watcher } = startDuel(sim, LIGHT);
    watcher.stall(Infinity);
    watcher.routes.down.change({ cut: true });
    mover.stall(Infinity);
    sim.run(201_000);
    expect(said(watcher, 'disconnected')).toEqual([expect.stringMatching(/^The server has stopped answering/)]);
    const sent = watcher.sidecar!.counters.meshPacketsSent;
    sim.run(10_000);
    expect(watcher.sidecar!.counters.meshPacketsSent).toBe(sent);
  });
});

test('the goodbye to a game that the server has dropped unheard repeats no old world', () => {
  simulate({ seed: 4 }, (sim) => {
    const { watcher } = startDuel(sim, LIGHT);
    watcher.stall(Infinity);
    for (let burst = 0; burst < 2; burst++) {
      for (let n = 0; n < 40; n++) sim.server.broadcast(`print "${n}"`);
      sim.run(3000);
    }
    expect(sim.server.drops).toContainEqual(expect.objectContaining({ name: 'watcher' }));
    watcher.stopSidecar('close');
    expect(sim.problems).toEqual([]);
  });
});
