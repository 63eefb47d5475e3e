import { Arena } from '../../src/arena';
import { strafe } from '../../src/player';
import { bothWays, type Participant, type Simulation, simulate } from '../../src/sim';
import { readToken } from '../../src/mesh/token';
import type { View } from '../../src/sidecar';
import { expectMesh, joinDuel, lagOver, said, WARM_UP_MS } from '../sim/duel';
import { Liar, LIES } from '../support/liar';

afterEach(() => jest.restoreAllMocks());

const liarAt = ({ meshEndpoint }: Participant): Liar =>
  new Liar((text) => {
    const token = readToken(text);
    return typeof token !== 'string' && token.addresses[0].address === meshEndpoint.address;
  });

function duel(sim: Simulation, view?: View) {
  const cheat = sim.join({ name: 'cheat', start: Arena.duel[0], script: strafe(sim.random.fork('strafe')) });
  const victim = sim.join({ name: 'victim', start: Arena.duel[1], script: () => ({}), sidecar: { view } });
  const liar = liarAt(cheat);
  const fromMesh = () => victim.sidecar!.counters.peerFramesFromMesh;
  expect(sim.until(() => fromMesh() > 125)).toBeLessThan(Infinity);
  const caught = () =>
    victim.events.some(({ message }) => /cheat is shown through the server: their positions/.test(message));
  return { cheat, victim, liar, caught, fromMesh };
}

describe.each(['openarena', 'baseq3'] as const)('on %s', (game) => {
  describe.each(Object.entries(LIES))('a peer that reports itself %s', (name, lie) => {
    test.each([
      ['steadily', Infinity],
      ['in bursts of 300 ms', 300],
    ])('%s is caught within a second of lying', (_, burstMs) => {
      simulate({ seed: `${name} ${burstMs}`, server: { game } }, (sim) => {
        const { liar, caught, fromMesh } = duel(sim);
        for (let lied = 0; lied < 1000 && !caught(); lied += burstMs) {
          liar.lie = lie;
          sim.until(caught, Math.min(burstMs, 1000 - lied));
          liar.lie = undefined;
          if (burstMs < Infinity) sim.until(caught, 700);
        }
        expect(caught()).toBe(true);

        const before = fromMesh();
        sim.run(2000);
        expect(fromMesh()).toBe(before);
      });
    });
  });
});

test.each([
  ['baseq3', 'usercmds', 2160, 251],
  ['baseq3', 'usercmds and snapshots', 3000, 3000],
  ['openarena', 'usercmds and snapshots', 3000, 3000],
] as const)(
  'on %s a liar whose %s are too far ahead to be checked is drawn for under a second',
  (game, _, ms, serverMs) => {
    simulate({ seed: 1, server: { game } }, (sim) => {
      const { liar, fromMesh } = duel(sim, 'fresh');
      liar.lie = (truth) => {
        const pose = LIES['32 units aside'](truth);
        const basis = { serverTime: pose.basis.serverTime + serverMs, commandTime: pose.basis.commandTime + ms };
        return { ...pose, commandTime: pose.commandTime + ms, basis };
      };
      sim.run(1000);
      const before = fromMesh();
      sim.run(4000);
      expect(fromMesh()).toBe(before);
    });
  },
);

test('a liar stays distrusted when it comes back with a new key, and is forgiven with the next map', () => {
  simulate({ seed: 1 }, (sim) => {
    const { cheat, victim, liar, caught } = duel(sim);
    liar.lie = LIES['32 units aside'];
    expect(sim.until(caught)).toBeLessThan(1000);
    liar.lie = undefined;

    cheat.startSidecar();
    cheat.reconnect();
    expect(sim.until(() => victim.isMeshedWith(cheat), 8000)).toBe(Infinity);
    expect(cheat.playing).toBe(true);

    sim.server.changeMap();
    expect(sim.until(() => victim.isMeshedWith(cheat))).toBeLessThan(Infinity);
  });
});

describe('far from the server', () => {
  // Its poses come about when the server's copy does, as do those of the honest pair below.
  test('a peer that is 200 ms late is drawn no later and no less smoothly than in the plain game', () => {
    const { plain, meshed } = bothWays({ seed: 2 }, (sim) => {
      const duel = joinDuel(sim, { fps: 60, link: { delayMs: 80 } });
      const liar = liarAt(duel.mover);
      liar.lie = LIES['200 ms late'];
      sim.run(WARM_UP_MS + 1000);
      const lag = lagOver(sim, duel, 3000);
      jest.restoreAllMocks();
      return lag;
    });
    expect(meshed.displayLagMs).toBeLessThanOrEqual(plain.displayLagMs);
    expect(meshed.badShare).toBeLessThanOrEqual(plain.badShare);
  });

  test.each(['openarena', 'baseq3'] as const)('honest peers on lopsided routes stay trusted on %s', (game) => {
    simulate({ seed: 3, server: { game } }, (sim) => {
      const { mover, watcher } = joinDuel(sim, { fps: 60, link: { delayMs: 1 } });
      mover.routes.down.change({ delayMs: 159 });
      watcher.routes.up.change({ delayMs: 159 });
      expectMesh(sim, watcher);
      sim.run(3000);
      expect(said(watcher, 'peer').at(-1)).toMatch(/^mover( is meshed|: about)/);
    });
  });
});
