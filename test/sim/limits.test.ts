// The engine's limits: the command ring, the configstrings, the userinfo, the flood timer and the clock.

import { bothWays, type Simulation } from '../../src/sim';
import { Configstring, infoGet, Limit } from '../../src/q3proto';
import { carriesToken, expectMesh, expectPlaying, joinDuel, lagOver, said, startDuel } from './duel';

const LIGHT = { fps: 60 };
/** A short letter in the engine's Huffman code, so that a full gamestate still fits in a message. */
const filler = (length: number): string => '0'.repeat(length);

function fillConfigstrings(sim: Simulation, upTo: number): void {
  for (let index = Configstring.LOCATIONS; sim.server.configstringChars < upTo - 1; index++) {
    if (sim.server.configstring(index) !== '') continue;
    sim.server.setConfigstring(index, filler(Math.min(900, upTo - sim.server.configstringChars - 1)));
  }
}

test('configstrings in pieces arrive whole, the systeminfo too', () => {
  bothWays({ seed: 1 }, (sim) => {
    const { mover, watcher } = startDuel(sim, LIGHT);
    watcher.changeLink({ loss: 0.1 });
    sim.server.setConfigstring(Configstring.MESSAGE, filler(2500));
    sim.server.setSysteminfo({ sv_pakNames: filler(2200) });
    sim.run(2500);
    const { configstrings } = watcher.game;
    expect(configstrings.get(Configstring.MESSAGE)).toBe(filler(2500));
    expect(infoGet(configstrings.get(Configstring.SYSTEMINFO), 'sv_pakNames')).toBe(filler(2200));
    expectPlaying(sim, mover, watcher);
    expectMesh(sim, watcher);
  });
});

describe('a burst of commands that nearly fills the ring', () => {
  const burst = Array.from({ length: Limit.reliableRing - 2 }, (_, i) => `print "${i}"`);

  test.each([
    ['in mid-play', 0],
    ['during a stall', 500],
  ])('is executed once and in order %s', (_, stallMs) => {
    bothWays({ seed: 2, server: { systeminfo: { sv_pakNames: filler(3000) } } }, (sim) => {
      const { mover, watcher } = startDuel(sim, LIGHT);
      watcher.stall(stallMs);
      for (const text of burst) sim.server.broadcast(text);
      sim.run(1500);
      expectPlaying(sim, mover, watcher);
      expect(watcher.commands.filter((text) => text.startsWith('print'))).toEqual(burst);
    });
  });

  // A long systeminfo makes each of the sidecar's own take four places in the ring.
  test.each([
    ['restartMap', 57],
    ['changeMap', 60],
  ] as const)('is followed by %s', (event, count) => {
    bothWays({ seed: 0, server: { systeminfo: { sv_pakNames: filler(3000) } } }, (sim) => {
      const { mover, watcher } = startDuel(sim, LIGHT);
      for (const text of burst.slice(0, count)) sim.server.broadcast(text);
      sim.run(20);
      sim.server[event]();
      sim.run(1000);
      expectPlaying(sim, mover, watcher);
    });
  });
});

test('players keep joining until the configstrings are all but full', () => {
  bothWays({ seed: 3 }, (sim) => {
    fillConfigstrings(sim, 10_200);
    const { watcher } = startDuel(sim, { fps: 30 });
    const room = (): number => Limit.gamestateChars - sim.server.configstringChars;
    for (let i = 0; room() > 800; i++) {
      sim.join({ name: `late ${i}`, fps: 20, userinfo: { g_blueteam: filler(690) } });
      sim.run(300);
    }
    fillConfigstrings(sim, Limit.gamestateChars - 10);
    sim.run(1000);
    expectPlaying(sim, ...sim.players);
    expect(sim.server.drops).toEqual([]);
    expect(sim.players.filter((player) => carriesToken(sim, player))).toEqual([]);
    if (sim.sidecars) expect(said(watcher, 'token')).toEqual([expect.stringMatching(/too full/)]);
  });
});

test("the next map's configstrings leave no room for tokens", () => {
  bothWays({ seed: 4 }, (sim) => {
    const { mover, watcher } = startDuel(sim, LIGHT);
    sim.server.changeMap();
    fillConfigstrings(sim, 15_000);
    sim.run(2000);
    expectPlaying(sim, mover, watcher);
    sim.run(500);
    expect([carriesToken(sim, mover), carriesToken(sim, watcher)]).toEqual([false, false]);
  });
});

test.each([
  ['from the start', true],
  ['from mid-match on', false],
])('a userinfo at its limit %s carries no token', (_, atStart) => {
  // With the stock keys, the connect packet's own and the server's `ip`, this comes within 10 of the limit.
  const padding = filler(atStart ? 715 : 760);
  bothWays({ seed: 5 }, (sim) => {
    const { mover, watcher } = atStart ? joinDuel(sim, LIGHT, { userinfo: { padding } }) : startDuel(sim, LIGHT);
    if (!atStart) watcher.game.setUserinfo('padding', padding);
    sim.run(2000);
    expectPlaying(sim, mover, watcher);
    const { userinfo } = sim.server.clients.find(({ name }) => name === 'watcher')!;
    expect(userinfo.length).toBeGreaterThan(Limit.infoChars - 10);
    expect(infoGet(userinfo, 'padding')).toBe(padding);
    if (sim.sidecars) expect(said(watcher, 'token')).toEqual([expect.stringMatching(/userinfo is too long/)]);
  });
});

test("the sidecar's own userinfo swallows no chat", () => {
  const { plain, meshed } = bothWays({ seed: 6 }, (sim) => {
    const { mover, watcher } = joinDuel(sim, { fps: 30 });
    expectPlaying(sim, mover, watcher);
    // Each switch costs a userinfo. They drift through all distances from the lines.
    for (let i = 0; i < 10; i++) sim.after(1300 * (i + 1), () => sim.server.setServerinfo({ q3mesh: String(i % 2) }));
    for (let i = 0; i < 12; i++) sim.after(1100 * i, () => watcher.game.command(`say line ${i}`));
    sim.run(20_000);
    if (sim.sidecars) expect(said(watcher, 'token')).toHaveLength(5);
    return mover.commands.filter((text) => text.startsWith('chat'));
  });
  expect(plain).toHaveLength(12);
  expect(meshed).toEqual(plain);
});

test("the sidecar's own userinfo swallows no chat when loss has held it up", () => {
  bothWays({ seed: 6 }, (sim) => {
    const { mover, watcher } = startDuel(sim, LIGHT);
    sim.server.setServerinfo({ q3mesh: '0' });
    watcher.routes.up.change({ cut: true });
    sim.after(400, () => watcher.routes.up.restore());
    sim.after(600, () => watcher.game.command('say hello'));
    sim.run(2500);
    expect(mover.commands).toContain('chat "watcher: hello"');
  });
});

test.each(['openarena', 'baseq3'] as const)("an %s server's time is near 2^31", (game) => {
  const { plain, meshed } = bothWays({ seed: 7, server: { game, startTime: 2 ** 31 - 15_000 } }, (sim) => {
    const duel = startDuel(sim, LIGHT);
    const lag = lagOver(sim, duel, 2000);
    sim.server.changeMap();
    expectPlaying(sim, duel.mover, duel.watcher);
    expectMesh(sim, duel.watcher);
    return lag;
  });
  expect(meshed.displayLagMs).toBeLessThan(plain.displayLagMs / 2);
});
