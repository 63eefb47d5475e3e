// The other tests mean something only if the model is as harsh as a real server, and if a run repeats.

import { createHash } from 'node:crypto';
import { Arena } from '../../src/arena';
import { brawler, type Participant, simulate, type Simulation } from '../../src/sim';
import { Configstring, EntityType, Limit } from '../../src/q3proto';
import { expectPlaying, framesOver, joinDuel } from './duel';

function plainly(scenario: (sim: Simulation, player: Participant) => void): void {
  simulate({ seed: 1, sidecars: false }, (sim) => {
    const player = sim.join({ name: 'a', fps: 60, start: Arena.duel[0] });
    expectPlaying(sim, player);
    scenario(sim, player);
  });
}

test('a seed repeats to the byte, and another differs', () => {
  const digest = (seed: number): string =>
    simulate({ seed }, (sim) => {
      const { mover, watcher } = joinDuel(sim, { fps: 60, link: { delayMs: 25, jitterMs: 5, loss: 0.03 } });
      const hash = createHash('sha256');
      for (const route of [sim.route(mover, watcher), ...Object.values(watcher.routes)]) {
        route.hook = (datagram) => hash.update(`${sim.now}`).update(datagram) && datagram;
      }
      sim.run(3000);
      return hash.copy().digest('hex');
    });
  const first = digest(1);
  expect(digest(1)).toBe(first);
  expect(digest(2)).not.toBe(first);
});

test('a failure names its seed', () => {
  expect(() => simulate({ seed: 77 }, (sim) => sim.problems.push('planted'))).toThrow(
    /^seed 77, with sidecars.*planted/s,
  );
});

test('a command within a second of any other is discarded', () => {
  plainly((sim, { game, commands }) => {
    game.setUserinfo('color1', '2');
    sim.after(900, () => game.command('say lost'));
    sim.after(2000, () => game.command('say heard'));
    sim.run(2500);
    expect(commands.filter((text) => text.startsWith('chat'))).toEqual(['chat "a: heard"']);
  });
});

test.each<[string, (sim: Simulation, player: Participant) => void]>([
  ['userinfo string length exceeded', (_, { game }) => game.setUserinfo('padding', '0'.repeat(775))],
  ['Server command overflow', ({ server }) => Array.from({ length: 65 }, () => server.broadcast('print "x"'))],
  [
    'the configstrings overflowed',
    ({ server }) => [0, 1].forEach((i) => server.setConfigstring(Configstring.LOCATIONS + i, '0'.repeat(7900))),
  ],
])('a client is dropped: %s', (reason, provoke) => {
  plainly((sim, player) => {
    provoke(sim, player);
    sim.run(2000);
    expect(player.game.dropReason).toContain(reason);
  });
});

test('a player in another room is not sent', () => {
  plainly((sim, player) => {
    const slots = [Arena.rooms.hall, Arena.rooms.yard].map((origin, i) => {
      sim.server.starts.set(`bot ${i}`, { origin, yaw: 0 });
      return sim.server.addBot(`bot ${i}`, () => ({}));
    });
    const { entities } = framesOver(sim, player, 300).at(-1)!;
    expect(entities.map(({ state }) => state.number).filter((it) => it < Limit.clients)).toEqual([slots[0]]);
  });
});

test.each([
  ['lift', Arena.lift, 130, 120],
  ['jump pad', Arena.jumpPad, 0, 200],
])('the %s takes a player up', (_, [x, y, z], dropFrom, height) => {
  plainly((sim, player) => {
    sim.server.level.avatars[0]!.put({ origin: [x, y, z + dropFrom], yaw: 0 });
    sim.until(() => sim.server.level.avatars[0]!.ps.origin[2] < z + 10);
    const heights = framesOver(sim, player, 4000).map(({ ps }) => ps.origin[2]);
    expect(Math.max(...heights) - Math.min(...heights)).toBeGreaterThan(height);
  });
});

test('the teleporter leads to its exit', () => {
  plainly((sim, player) => {
    sim.server.level.avatars[0]!.put({ origin: Arena.teleporter, yaw: 0 });
    const [x, y] = framesOver(sim, player, 300).at(-1)!.ps.origin;
    expect(Math.hypot(x - Arena.teleporterExit.origin[0], y - Arena.teleporterExit.origin[1])).toBeLessThan(150);
  });
});

test('in a fight with rockets, deaths and a bot, peers are drawn from the mesh and stay trusted', () => {
  simulate({ seed: 2 }, (sim) => {
    const players = Arena.duel.map((start, i) =>
      sim.join({ name: `p${i}`, fps: 60, start, script: brawler(sim.random.fork(i)) }),
    );
    sim.server.addBot('bot', brawler(sim.random.fork('bot')));
    const seen = new Set<string>();
    for (const player of players) {
      player.on.frame = ({ entities, events }) => {
        for (const { kind } of events) seen.add(kind);
        if (entities.some(({ state }) => state.eType === EntityType.MISSILE)) seen.add('missile');
      };
    }
    sim.run(25_000);
    expect([...seen]).toEqual(expect.arrayContaining(['missile', 'damage', 'hit', 'respawn']));
    expect(players[0].isMeshedWith(players[1]) && players[1].isMeshedWith(players[0])).toBe(true);
    const { peerFramesFromMesh, peerFramesFromServer } = players[0].sidecar!.counters;
    expect(peerFramesFromMesh / (peerFramesFromMesh + peerFramesFromServer)).toBeGreaterThan(0.9);
  });
});
