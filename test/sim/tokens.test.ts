// Where the token goes, and when there must be none.

import { bothWays, simulate } from '../../src/sim';
import { Configstring, infoGet } from '../../src/q3proto';
import { carriesToken, expectMesh, expectPlaying, joinDuel, said, startDuel } from './duel';

const LIGHT = { fps: 30 };

test('in team instagib, where the game overwrites the colours, peers meet through g_redteam', () => {
  simulate({ seed: 1, server: { serverinfo: { g_instantgib: '1', g_gametype: '4' } } }, (sim) => {
    const { watcher } = startDuel(sim, LIGHT);
    const info = sim.server.configstring(Configstring.PLAYERS + watcher.game.clientNum!);
    expect([infoGet(info, 'c2'), infoGet(info, 'g_redteam')]).toEqual(['5', expect.stringMatching(/ \S{24,}$/)]);
  });
});

test('a password with a % is filtered as at connect, costs no mesh, and stays out of the log', () => {
  const { plain, meshed } = bothWays({ seed: 2 }, (sim) => {
    const { watcher } = startDuel(sim, LIGHT, { userinfo: { password: 'sword%fish' } });
    expect(JSON.stringify(watcher.events)).not.toContain('fish');
    return infoGet(sim.server.clients.find(({ name }) => name === 'watcher')!.userinfo, 'password');
  });
  expect([plain, meshed]).toEqual(['sword.fish', 'sword.fish']);
});

test('where the game cuts color2, peers meet through g_redteam', () => {
  simulate({ seed: 3, server: { keepsChars: { c2: 7 } } }, (sim) => {
    const { watcher } = startDuel(sim, LIGHT);
    expect(carriesToken(sim, watcher)).toBe(false);
    expect(said(watcher, 'token')).toEqual([]);
  });
});

test('where the game passes on no token, ours is taken back and the player is told once', () => {
  simulate({ seed: 4, server: { keepsChars: { c2: 7, g_redteam: 0 } } }, (sim) => {
    const { watcher } = joinDuel(sim, LIGHT);
    sim.run(10_000);
    expect(said(watcher, 'token')).toEqual([expect.stringMatching(/does not pass our token on/)]);
    expect(sim.server.clients.map(({ userinfo }) => userinfo).join()).not.toMatch(/ q1/);
  });
});

test('an uplink that is dead while the token is on its way does not pass for such a game', () => {
  simulate({ seed: 5, server: { serverinfo: { q3mesh: '0' } } }, (sim) => {
    const { watcher } = joinDuel(sim, LIGHT);
    sim.run(2000);
    watcher.routes.up.change({ cut: true });
    sim.server.setServerinfo({ q3mesh: '1' });
    sim.after(4000, () => watcher.routes.up.restore());
    sim.run(8000);
    expect(carriesToken(sim, watcher)).toBe(true);
  });
});

test('tokens leave during the intermission, since the next map may have no room, and come back with it', () => {
  simulate({ seed: 6 }, (sim) => {
    const { mover, watcher } = startDuel(sim, LIGHT);
    sim.server.intermission();
    sim.run(4500);
    expect([carriesToken(sim, mover), carriesToken(sim, watcher)]).toEqual([false, false]);
    sim.server.changeMap();
    expectPlaying(sim, mover, watcher);
    expectMesh(sim, watcher);
    expect(said(watcher, 'token')).toEqual([]);
  });
});

test('a full serverinfo gives no mesh until the message of the day allows it', () => {
  simulate({ seed: 7, server: { serverinfo: { sv_hostname: 'x'.repeat(890) } } }, (sim) => {
    const { watcher } = joinDuel(sim, LIGHT);
    sim.run(2000);
    expect(carriesToken(sim, watcher)).toBe(false);
    expect(said(watcher, 'token')).toEqual([expect.stringMatching(/too full to show.*q3mesh=1/)]);
    sim.server.setConfigstring(Configstring.MOTD, 'Welcome! q3mesh=1');
    expectMesh(sim, watcher);
  });
});
