// What a change of route does to the picture.

import { sameEndpoint } from '../../src/common';
import { badFrames, bestShift, drawnFrames, settlingTime, trueTrack } from '../../src/lag';
import { Relay } from '../../src/relay';
import { type Simulation, simulate } from '../../src/sim';
import { type Duel, startDuel } from './duel';

const TO_RELAY_MS = 25;
/** While poses are missing, the picture comes through the server. */
const SERVER_LAG_MS = 106;
const server = { serverinfo: { q3mesh_relay: '27990' } };

function startRelay(sim: Simulation): void {
  const relay = new Relay((bytes) => sim.random.fork(`relay ${bytes}`).bytes(bytes));
  relay.setAdmission({ slots: 8, players: undefined }, sim.now);
  sim.toRelay = (datagram, from, at) =>
    sim.after(TO_RELAY_MS, () => {
      relay.receive(datagram, from.meshEndpoint, sim.now);
      for (const { datagram, to } of relay.poll()) {
        const player = sim.players.find(({ meshEndpoint }) => sameEndpoint(meshEndpoint, to))!;
        sim.after(TO_RELAY_MS, () => player.fromPeer(datagram, at));
      }
    });
}

/** Cuts or mends the direct route, and plays on. */
function change(sim: Simulation, { mover, watcher }: Duel, cut: boolean, ms: number, lagBeforeMs: number) {
  const since = sim.now;
  for (const route of [sim.route(mover, watcher), sim.route(watcher, mover)]) route.change({ cut });
  sim.run(ms + 300);
  const frames = drawnFrames(watcher.recording, mover.game.clientNum!).filter(({ timeMs }) => timeMs > since);
  const truth = trueTrack(mover.recording);
  const lagMs = bestShift(
    frames.filter(({ timeMs }) => timeMs > since + ms - 1000),
    truth,
  )!;
  const { jumps, freezes } = badFrames(frames, truth, [lagBeforeMs, SERVER_LAG_MS, lagMs]);
  const route = watcher.sidecar!.peers()[0].route;
  return { route, lagMs, afterMs: settlingTime(frames, truth, lagMs)! - since, bad: [...jumps, ...freezes] };
}

test.each([1, 2])(
  'a cut moves the picture to the relay within 1 s, and its end moves it back, with no jump (seed %i)',
  (seed) => {
    simulate({ seed, server }, (sim) => {
      startRelay(sim);
      const duel = startDuel(sim);
      sim.run(300 * sim.random.next());
      const cut = change(sim, duel, true, 2000, 7);
      expect(cut).toMatchObject({ route: 'relay', bad: [] });
      expect(cut.afterMs).toBeLessThan(1000);
      expect(cut.lagMs).toBeLessThan(2 * TO_RELAY_MS + 10);
      if (seed === 1) expect(change(sim, duel, false, 5000, cut.lagMs)).toMatchObject({ route: 'direct', bad: [] });
    });
  },
);

test.each([
  ['in the userinfo', {}],
  [
    'as chat',
    { game: 'baseq3', keepsChars: { c2: 7, g_redteam: 0 }, serverinfo: { ...server.serverinfo, g_unlagged: '0' } },
  ],
] as const)('private players are drawn from the mesh, with their tokens %s', (_, options) => {
  simulate({ seed: 1, server: { ...server, ...options } }, (sim) => {
    startRelay(sim);
    const { mover, watcher } = startDuel(sim, { fps: 60, sidecar: { private: true } });
    expect(watcher.sidecar!.peers()).toMatchObject([{ route: 'relay', isPrivate: true }]);
    expect([sim.route(mover, watcher).sent.packets, sim.route(watcher, mover).sent.packets]).toEqual([0, 0]);
  });
});
